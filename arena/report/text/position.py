"""A position in a few lines of text."""

from collections.abc import Iterable, Iterator

from arena.rules import SEATS, SUITS, Card, View


def hand_text(hand: Iterable[Card]) -> str:
    """Write a hand by suits, such as `S AJ87  H 6  D -  C K98`."""
    cards = sorted(hand, reverse=True)
    return "  ".join(f"{suit} {''.join(str(card)[1] for card in cards if card.suit is suit) or '-'}" for suit in SUITS)


def contract_text(view: View) -> str:
    """Write the contract, its bidders and the trumps."""
    trumps = f"{view.trump.name.lower()} are trumps" if view.trump else "no trumps"
    return f"{view.contract} by {' and '.join(map(str, view.bidders))}, {trumps}"


def position_lines(view: View) -> Iterator[str]:
    """Yield the lines that show all that one seat can see, and its legal moves."""
    yield f"seat      {view.seat}; {view.dealer} dealt and turned {view.turned}"
    yield f"hand      {hand_text(view.hand)}"
    for hand in view.thrown_in:
        yield f"thrown in {hand_text(hand)}"
    yield f"calls     {', '.join(f'{seat} {call}' for seat, call in view.calls) or 'none yet'}"
    if view.contract:
        is_named = view.trump or view.contract.name != "ABUNDANCE"
        yield f"contract  {contract_text(view) if is_named else f'abundance by {view.bidders[0]}'}"
    if view.open_hand:
        yield f"open hand {hand_text(view.open_hand)}"
    if view.played:
        yield f"played    {' | '.join(' '.join(map(str, trick.cards)) for trick in view.tricks_played)}"
        yield f"tricks    {', '.join(f'{seat} {view.tricks[seat]}' for seat in SEATS)}"
    if view.legal:
        yield f"legal     {' '.join(map(str, view.legal))}"
