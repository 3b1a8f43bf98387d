"""This package lets a person play against three bots, in a terminal or a browser.

- `game.py` is the game itself, with hints and undo, and `movers.py` has the bots that play in it.
- `terminal.py` plays the game in a terminal.
- `page.py` answers a browser's requests, for the site and for `server.py`, which serves the page locally.
- `explaining.py` puts the game into words, and `review.py` has the coach judge a finished board.
"""
