"""This package is the site's JSON API.

`operations.py` has the operations, and `schemas.py` the shapes of their requests and answers. Django Ninja makes the
OpenAPI file from those two, and `page.py` draws that file as a page. The docstrings of operations and schemas are shown
to users there.

A new operation is a function in `operations.py`, with `_described` in its decorator and a schema for any JSON answer.
If the operation is costly, name it in `COUNTERS` in `counters.py`, and add `_BUSY` to its errors. If it leads into a
competition, see that `competitions/hiding.py` covers its address.
"""
