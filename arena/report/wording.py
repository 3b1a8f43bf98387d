"""The game's terms as a page spells them."""


def spelled(term: object) -> str:
    """Spell a call or a contract, or a phrase that holds one, for a reader: `open_misere` becomes `open misère`."""
    return str(term).replace("_", " ").replace("misere", "misère")
