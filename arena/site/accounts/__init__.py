"""Who visitors are, and how they prove it."""
