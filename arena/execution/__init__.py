"""This package defines jobs, the places where they are done, and what happens when a job fails.

- `settings.py` holds a host's rules and limits, and `field.py` holds some bots together with those settings.
- `jobs.py` defines the jobs: a block, some branches, a trial start, and the check of an upload.
- `runner.py` does jobs in processes on this machine, each running `worker.py`. `cluster/` does them on Dask.
- `lanes.py` shares a runner among a site's entrants, by what `effort.py` measures of each job.
- `capacity.py` says how many entries a block may hold, and how long it should play.
- `retries.py` has the back-off, and the policy for a job that fails.
"""
