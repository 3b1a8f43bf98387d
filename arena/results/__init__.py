"""What a run was to play and has played: storing, counting, exporting and verifying it.

- Storing: `plan.py` says what a run is to play, and `store.py` keeps the plan and the deals in a folder.
  `league_folder.py` and `league_tables.py` add what a league needs, `final.py` has a final's own files, and `public.py`
  makes the copy that anyone may have. `run.py` reads a folder for the Python API.
- Counting: `standings.py` turns matches into rows, for folders and the site alike, and `table.py` makes a folder's
  table from those rows. `cuts.py` says who goes on to the next stage, and `suspicions.py` words what the search for
  feeding finds. `comparison.py` reads a comparison, and `habits.py` says in words how two moves differ.
- Exporting and importing: `export.py` writes deals as JSON lines, and `lines.py` reads them. `recorded.py` finds one
  deal to play again. `set_boards.py` and `pbn.py` read boards that a person has chosen.
- Verifying: `verify_folder.py`, `verify_final.py` and `lines.py` referee results again. `parallel.py` shares that work,
  and the export, among the machine's cores.

A table is counted without reading any deal, since deals are stored with their totals. `Results.totals` adds these up
by match, `table.StageFit` picks one stage's matches, `standings.Fit` has `arena.ratings` rate them and makes the rows,
and `table.FolderFit` joins the stages.
"""
