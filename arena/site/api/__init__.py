"""This package is the site's JSON API.

`operations.py` has the operations, and `schemas.py` the shapes of their requests and answers. Django Ninja makes the
OpenAPI file from those two, and `page.py` draws that file as a page. The docstrings of operations and schemas are shown
to users there.
"""
