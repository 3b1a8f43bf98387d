"""What a run was to play and has played: storing, counting, exporting and verifying it."""
