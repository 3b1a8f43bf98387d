"""Measurements of speed and strength. `make bench` runs the main one."""
