"""A tournament platform for bots that play Solo Whist."""
