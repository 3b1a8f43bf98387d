"""Finding out why a bot loses, and which parameters suit it."""
