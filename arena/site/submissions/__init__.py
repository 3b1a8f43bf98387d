"""The way from an uploaded file to a version that may play.

`uploads.py` takes the file in a web worker, and queues it as a version. `checks.py` builds and checks that version
under the scheduler. `queue.py` lets the pages say where a queued version stands.
"""
