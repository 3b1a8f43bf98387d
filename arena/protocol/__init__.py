"""The messages between referee and bot, and their conversion to and from the objects of `arena.rules`.

`bot_pb2` is generated from proto/ by `make proto`. `hello.py` has the handshake, `writing.py` writes turns for the
referee, `reading.py` reads them for a bot, and `json_form.py` turns requests into JSON for bots that speak JSON lines.

Zero means "unspecified" in every enum of the protocol, so a number on the wire is the id in `arena.rules` plus one.
"""

VERSION = 1
SERVICE = "arena.v1.BotService"
ADDRESS_VARIABLE = "ARENA_ADDRESS"
MAX_NOTE_CHARACTERS = 100
MAX_ERROR_CHARACTERS = 4000
MAX_REPLY_BYTES = 4 * 1024 * 1024
