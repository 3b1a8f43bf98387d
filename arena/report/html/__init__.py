"""Web pages: the static report, and the parts of it that the site shares.

`folder.py` writes a private report and `publishing.py` a public one. Both call `pages.py`, which fills the `templates/`
with figures from `survey.py`, `rivals.py` and `versions.py`. `tuning.py` writes a tuning's page. `environment.py` sets
up Jinja, and `scale.py` places values on a plot.

The replay viewer is in `static/`. `replays.py` turns a board into the viewer's data, and `replay_files.py` chooses the
boards to include.

A bot's page is `templates/report/bot.html`, which gets the entry's `row` of the standings and its `profile`. To add a
section, write it in that template. If the section needs a new figure from the deals, add a field to `Profile` in
`survey.py`, and fill the field in `Survey`. Public reports use the same template.
"""
