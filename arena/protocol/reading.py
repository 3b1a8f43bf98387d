"""Reading a seat's view from its message, one field at a time, since most bots look at only a few fields."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, Generic, TypeVar

from arena.protocol import bot_pb2 as pb
from arena.rules import CALLS, PACK, SEATS, SUITS, Contract, Rules, View
from arena.rules.knowledge import padded_ids

T = TypeVar("T")

# These tables are indexed by the number on the wire.
_CARDS: tuple[Any, ...] = (None, *PACK)
_SEATS: tuple[Any, ...] = (None, *SEATS)
_SUITS: tuple[Any, ...] = (None, *SUITS)
_CALLS: tuple[Any, ...] = (None, *CALLS)
_CONTRACTS = {contract + 1: contract for contract in Contract}


class _Lazy(Generic[T]):
    """This is like `functools.cached_property`, without the lock that makes that slow before Python 3.12."""

    def __init__(self, read: Callable[[pb.Turn], T]) -> None:
        self._read = read

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, view: "MessageView | None", owner: type) -> T:
        if view is None:
            return self  # type: ignore[return-value]
        setattr(view, self._name, value := self._read(view._message))
        return value


def lazy(read: Callable[[pb.Turn], T]) -> T:
    """Declare an attribute of a `MessageView` that is read from the message on first use."""
    return _Lazy(read)  # type: ignore[return-value]


def _picked(numbers: Sequence[int], members: tuple[T, ...]) -> tuple[T, ...]:
    # `itemgetter` is twice as quick as a loop, but it gives a tuple only for two or more numbers.
    return itemgetter(*numbers)(members) if len(numbers) > 1 else tuple([members[number] for number in numbers])


def read_legal(turn: pb.Turn) -> tuple[Any, ...]:
    """Return a turn's legal moves, whether they are cards, calls or suits."""
    # A slice is a list, made in one step; iterating the field itself is slower.
    numbers: Sequence[int]
    if numbers := turn.legal_cards[:]:
        moves = _CARDS
    elif numbers := turn.legal_calls[:]:
        moves = _CALLS
    else:
        numbers, moves = turn.legal_trumps[:], _SUITS
    return _picked(numbers, moves)


class MessageView(View):
    """A seat's view, read from a protocol message."""

    def __init__(self, message: pb.Turn, rules: Rules) -> None:
        self._message = message
        self.rules = rules

    deal_id = lazy(lambda turn: turn.deal_id)
    """The id is the same for all of this bot's turns in one deal."""
    seat = lazy(lambda turn: _SEATS[turn.seat])
    dealer = lazy(lambda turn: _SEATS[turn.dealer])
    turned = lazy(lambda turn: _CARDS[turn.turned])
    hand = lazy(lambda turn: _picked(turn.hand[:], _CARDS))
    calls = lazy(
        lambda turn: tuple([(_SEATS[seat], _CALLS[call]) for seat, call in zip(turn.callers, turn.calls, strict=True)])
    )
    contract = lazy(lambda turn: _CONTRACTS.get(turn.contract))
    bidders = lazy(lambda turn: _picked(turn.bidders[:], _SEATS))
    trump = lazy(lambda turn: _SUITS[turn.trump])
    played = lazy(lambda turn: _picked(turn.played[:], _CARDS))
    played_by = lazy(lambda turn: _picked(turn.played_by[:], _SEATS))
    tricks = lazy(lambda turn: tuple(turn.tricks[:]))
    open_hand = lazy(lambda turn: _picked(turn.open_hand[:], _CARDS))
    thrown_in = lazy(lambda turn: tuple([_picked(hand.cards, _CARDS) for hand in turn.thrown_in]))
    legal = lazy(read_legal)

    def ids(self) -> bytes:
        """Return what `View.ids` does, but straight from the message, which is several times as quick."""
        turn = self._message
        first = (turn.seat, turn.dealer, turn.turned, turn.contract, turn.trump)
        legal = turn.legal_cards[:] or turn.legal_calls[:] or turn.legal_trumps[:]
        auction = (turn.bidders[:], turn.tricks[:], turn.calls[:], turn.callers[:])
        thrown_in = [card for hand in turn.thrown_in[:] for card in hand.cards[:]]
        play = (turn.played[:], turn.played_by[:], thrown_in)
        return padded_ids((first, *auction, turn.hand[:], turn.open_hand[:], legal, *play))
