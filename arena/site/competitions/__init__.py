"""Competitions, their teams and their finals, as people set them up and see them."""
