"""The game's terms as a page spells them."""


def spelled(term: object) -> str:
    """A call or a contract, or a phrase that holds one: `open_misere` is `open misère`."""
    return str(term).replace("_", " ").replace("misere", "misère")
