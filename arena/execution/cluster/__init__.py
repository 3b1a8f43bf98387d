"""Doing jobs on dask.distributed. Its workers share no disk with the coordinator."""
