"""The messages between referee and bot. `bot_pb2` is generated from proto/ by `make proto`.

Zero means "unspecified" in every enum of the protocol, so a number on the wire is the id in `arena.rules` plus one.
"""

VERSION = 1
SERVICE = "arena.v1.BotService"
ADDRESS_VARIABLE = "ARENA_ADDRESS"
MAX_NOTE_CHARACTERS = 100
MAX_ERROR_CHARACTERS = 4000
MAX_REPLY_BYTES = 4 * 1024 * 1024
