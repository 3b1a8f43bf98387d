"""Web pages: the static report, and the parts of it that the site shares.

`folder.py` writes a private report and `publishing.py` a public one. Both call `pages.py`, which fills the `templates/`
with figures from `survey.py`, `rivals.py` and `versions.py`. `tuning.py` writes a tuning's page. `environment.py` sets
up Jinja, and `scale.py` places values on a plot.

The replay viewer is in `static/`. `replays.py` turns a board into the viewer's data, and `replay_files.py` chooses the
boards to include.
"""
