"""Does nothing wrong, and so must never be charged."""
