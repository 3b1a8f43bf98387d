"""The deals in a file of Portable Bridge Notation. Its auctions, play and scores are passed over."""

import hashlib
import re
from collections.abc import Iterator

from arena.errors import InputError
from arena.rules import PACK, SEATS, SUITS, BadDeal, Card, Deal, RulesError, Seat

_TOKEN = re.compile(
    r"""
    \[[ \t]*+(?P<tag>\w++)[ \t]*+"(?P<value>(?:[^"\\\n]|\\.)*+)"[ \t]*+\]
    | \{[^}]*+\}? | ;.*+ | ^%.*+       # Comments, which may hold anything.
    | (?P<gap>\n[ \t]*+(?=\n))
    """,
    re.VERBOSE | re.MULTILINE,
)
_WANTED = ("board", "dealer", "deal", "turned")
_UNKNOWN = ("", "?", "-")


def pbn_deals(text: str, shown_as: str) -> Iterator[Deal]:
    before: dict[str, str] = {}
    for position, game in _games(text):
        before = tags = {name: before.get(name, "") if value == "#" else value for name, value in game.items()}
        if tags.get("deal", "") not in _UNKNOWN:
            try:
                yield _deal(tags)
            except RulesError as error:
                raise InputError(f"{shown_as}, line {text.count(chr(10), 0, position) + 1}: {error}") from None


def _games(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each game's tags, and where its Deal is.

    An empty line ends a game. So does a tag that comes again, and one that lacks a Deal runs on into the next, since
    empty lines are easily lost or doubled when text is pasted.
    """
    position, tags = 0, dict[str, str]()
    for token in _TOKEN.finditer(text):
        name = (token["tag"] or "").lower()
        if name in tags or (token["gap"] and {"deal", "dealer"} <= tags.keys()):
            yield position, tags
            tags = {}
        if name in _WANTED:
            tags[name] = token["value"].strip().removeprefix("##")
            position = token.start() if name == "deal" else position
    yield position, tags


def _deal(tags: dict[str, str]) -> Deal:
    first, _, written = tags["deal"].partition(":")
    if len(words := written.split()) != len(SEATS):
        raise BadDeal('a Deal has a seat and four hands, as in "N:AK5.QJ4.T98.7652 ..."')
    by_seat = dict(zip(Seat.parse(first).clockwise(), map(_hand, words), strict=True))
    hands = [by_seat[seat] for seat in SEATS]
    if hands.count([]) == 1:
        hands[hands.index([])] = sorted(set(PACK).difference(*hands))
    dealer = _dealer(tags, Seat.parse(first))
    if len(hands[dealer]) != 13:
        raise BadDeal("a deal needs four hands of 13 cards, with each card in one of them")
    if tags.get("turned", "") not in _UNKNOWN:
        return Deal(hands, dealer, Card.parse(tags["turned"]))
    draw = int.from_bytes(hashlib.sha256(b"".join(map(bytes, hands))).digest())
    return Deal(hands, dealer, hands[dealer][draw % 13])


def _hand(word: str) -> list[Card]:
    if word == "-":
        return []
    if len(word) > 40 or word.count(".") != 3:
        raise BadDeal(f'"{word[:40]}" is not a hand, which is written as spades.hearts.diamonds.clubs')
    holdings = zip(SUITS, word.replace("10", "T").replace("-", "").split("."), strict=True)
    return sorted(Card.parse(f"{suit}{rank}") for suit, ranks in holdings for rank in ranks)


def _dealer(tags: dict[str, str], first: Seat) -> Seat:
    if tags.get("dealer", "") not in _UNKNOWN:
        return Seat.parse(tags["dealer"])
    # In bridge, North deals board 1.
    return SEATS[(int(tags["board"]) - 1) % 4] if re.fullmatch("[0-9]{1,9}", tags.get("board", "")) else first
