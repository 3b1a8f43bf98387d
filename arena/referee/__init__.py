"""The referee plays bots against each other: a block of boards goes in, and the records of its deals come out.

To follow a block, read these in order:

- `block.py` is the way in, and makes a player for each entry.
- `rotations.py` plays the boards once for each rotation. A comparison of two bots has an *arm* for each bot instead.
- `sitting.py` plays one rotation with one set of processes, and `waves.py` says how many deals to play at once.
- `player.py` makes one entry's moves despite any fault, in batches whose size `batches.py` chooses.
- `bot_process.py` runs one process, `clock.py` says how long it may take, and `watchdog.py` enforces that.

The data is in `boards.py` (cards, seeds and seating), `live_deal.py` (a deal in play), `records.py` (a finished deal)
and `chunks.py` (records as they are stored). `notices.py` tells the user of a bot's troubles.

Three files use the same parts for other jobs. `branches.py` plays a recorded deal again with another bot, `trial.py`
checks that bots can start, and `checkup.py` puts a bot through the positions in `drills.py`.
"""
