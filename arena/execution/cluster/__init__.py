"""This package does jobs on dask.distributed, whose workers share no disk with the coordinator.

- `link.py` keeps the connection to Dask's scheduler, and knows which workers are alive.
- `runner.py` chooses a worker for each job, and sends it the bots' files.
- `tasks.py` holds the functions that run on a worker.
"""
