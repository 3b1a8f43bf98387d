"""A tournament platform for bots that play Solo Whist. docs/architecture.md says what each package does.

The modules beside this one are helpers for all the packages: `errors.py` has the errors that users see, `limits.py`
what a bot may use, and `spelling.py` the forgiving reading of names. `files.py`, `toml_files.py` and `json_size.py`
read and write files safely, and `text.py` hashes and escapes text.
"""
