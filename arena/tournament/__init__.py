"""Schedules, running their blocks, and the results folder."""
