"""One deal, from the first call to the paying, and a seat's view of it. Each can make the other."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from random import Random

from arena.rules.auction import Auction
from arena.rules.cards import PACK, SEATS, SUITS, Card, Seat, Suit
from arena.rules.contracts import CALLS, Call, Contract
from arena.rules.dealing import GOULASH_PACKETS, MAX_GOULASHES, deal_out, goulash_pack
from arena.rules.errors import BadDeal, IllegalMove
from arena.rules.knowledge import Hand, Knowledge
from arena.rules.moves import Move, as_move
from arena.rules.named import Named
from arena.rules.notation import Written
from arena.rules.trick import Trick, trick_in_progress, tricks_of
from arena.rules.variants import STANDARD, Rules, Variant


class Phase(Named):
    """The phases that a deal goes through, in order."""

    AUCTION, TRUMP_CHOICE, PLAY, OVER = range(4)


# Searching and refereeing spend their time in `apply_id`, so it works on bytes and avoids enum look-ups.
_AUCTION, _TRUMP_CHOICE, _PLAY, _OVER = Phase
_MOVES: tuple[Sequence[Move], ...] = (CALLS, SUITS, PACK, ())
_KINDS: tuple[type[Move], ...] = (Call, Suit, Card)
_BYTE = [bytes([number]) for number in range(52)]
_PACK_IDS = list(range(52))
_LEFT = tuple(seat.left for seat in SEATS)
_SUIT_OF = tuple(card.suit for card in PACK)
_OTHER_SUITS = [bytes(card for card in PACK if card.suit is not suit) for suit in SUITS]


class Deal:
    """The whole state of a deal, hidden hands included. Only `apply` and `apply_id` change it.

    Attributes that end in `_ids` hold one id a byte, which suits `numpy.frombuffer` and tight loops.
    """

    __slots__ = (
        "_best",
        "_ends_play",
        "_not_led",
        "_winner",
        "auction",
        "hand_ids",
        "legal_ids",
        "phase",
        "played_ids",
        "player_ids",
        "thrown_in",
        "to_move",
        "tricks",
        "trump",
        "turned",
    )

    def __init__(self, hands: Iterable[Iterable[Card]], dealer: Seat, turned: Card, rules: Rules = STANDARD) -> None:
        """Begin a deal with the hands of N, E, S and W. Raises `BadDeal` if they cannot have been dealt."""
        self.hand_ids = [bytes(sorted(hand)) for hand in hands]
        if [len(hand) for hand in self.hand_ids] != [13] * 4 or sorted(b"".join(self.hand_ids)) != _PACK_IDS:
            raise BadDeal("a deal needs four hands of 13 cards, with each card in one of them")
        if turned not in self.hand_ids[dealer]:
            raise BadDeal(f"the turned card {turned} is not in the hand of the dealer, {dealer}")
        self.turned = turned
        self.auction = Auction.opening(dealer, rules)
        self.phase = _AUCTION
        self.to_move: Seat | None = self.auction.to_speak
        self.legal_ids = self.auction.legal_ids
        self.trump: Suit | None = None
        self.played_ids = b""
        self.player_ids = b""
        self.tricks: tuple[int, ...] = (0, 0, 0, 0)
        """These are the numbers of tricks taken by N, E, S and W."""
        self.thrown_in: tuple[tuple[Hand, ...], ...] = ()
        """In a goulash, this has the four hands of each deal that was thrown in before it."""
        self._best = 0
        self._not_led = b""
        """These are the cards of the suits not led.

        A hand is sorted by suit, so stripping these cards from both its ends leaves the cards that follow suit.
        """
        self._winner = dealer
        self._ends_play: tuple[Seat, ...] = ()
        """A trick taken by any of these seats loses the contract at once, and so ends the play."""

    @staticmethod
    def from_pack(pack: Sequence[Card], dealer: Seat, rules: Rules = STANDARD) -> Deal:
        """Deal out a pack, top card first. Its last card is the turned card."""
        return Deal(deal_out(pack, dealer), dealer, pack[-1], rules)

    @staticmethod
    def shuffled(rng: Random, dealer: Seat = Seat.W, rules: Rules = STANDARD) -> Deal:
        """Return a new deal from a pack that `rng` has shuffled."""
        return Deal.from_pack(rng.sample(PACK, 52), dealer, rules)

    @staticmethod
    def parse(text: str) -> Deal:
        """Return the deal that `str` wrote as this text, at the same position. Raises a `RulesError`."""
        written = Written.parse(text)
        deal = Deal(written.hands, written.dealer, written.turned, written.rules)
        deal.thrown_in = written.thrown_in
        for move in written.moves:
            deal.apply(move)
        return deal

    def __str__(self) -> str:
        named = [self.trump] if self.contract is Contract.ABUNDANCE and self.trump else []
        moves = [str(move) for move in (*(call for _, call in self.calls), *named, *self.played)]
        return str(Written(self.dealer, self.turned, tuple(map(self.dealt, SEATS)), moves, self.rules, self.thrown_in))

    def __repr__(self) -> str:
        return f"Deal.parse({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        """Return whether two deals stand at the same position. A deal changes, so hash its text or a view instead."""
        return isinstance(other, Deal) and self._position() == other._position()

    def _position(self) -> tuple[object, ...]:
        return self.dealer, self.turned, self.hand_ids, self.move_ids, self.rules, self.thrown_in

    def copy(self) -> Deal:
        """Return a copy that can be played on without changing this deal."""
        twin = Deal.__new__(Deal)
        twin._best = self._best
        twin._ends_play = self._ends_play
        twin._not_led = self._not_led
        twin._winner = self._winner
        twin.auction = self.auction
        twin.hand_ids = self.hand_ids[:]
        twin.legal_ids = self.legal_ids
        twin.phase = self.phase
        twin.played_ids = self.played_ids
        twin.player_ids = self.player_ids
        twin.thrown_in = self.thrown_in
        twin.to_move = self.to_move
        twin.tricks = self.tricks
        twin.trump = self.trump
        twin.turned = self.turned
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Deal:
        return self.copy()

    def _with_hands(self, hands: Iterable[Sequence[Card]]) -> Deal:
        """Return a copy in which the seats hold other cards, which must be sorted and agree with the play."""
        twin = self.copy()
        twin.hand_ids = [bytes(hand) for hand in hands]
        if twin.phase is _PLAY and twin.to_move:
            hand = twin.hand_ids[twin.to_move]
            twin.legal_ids = hand.strip(twin._not_led) or hand if len(twin.played_ids) & 3 else hand
        return twin

    @property
    def rules(self) -> Rules:
        return self.auction.rules

    @property
    def dealer(self) -> Seat:
        return self.auction.dealer

    @property
    def calls(self) -> tuple[tuple[Seat, Call], ...]:
        return self.auction.calls

    @property
    def contract(self) -> Contract | None:
        return self.auction.contract

    @property
    def bidders(self) -> tuple[Seat, ...]:
        return self.auction.bidders

    @property
    def is_over(self) -> bool:
        return self.phase is _OVER

    @property
    def legal(self) -> tuple[Move, ...]:
        """The legal moves: pass and then the bids from the lowest up, or the four suits, or cards in order of id."""
        moves = _MOVES[self.phase]
        return tuple([moves[number] for number in self.legal_ids])

    @property
    def played(self) -> tuple[Card, ...]:
        """Every card played so far, in order."""
        return tuple([PACK[number] for number in self.played_ids])

    @property
    def played_by(self) -> tuple[Seat, ...]:
        """The seat that played each card of `played`."""
        return tuple([SEATS[number] for number in self.player_ids])

    @property
    def trick(self) -> tuple[Card, ...]:
        """The cards of the trick in progress, the lead first."""
        return tuple([PACK[number] for number in self.played_ids[len(self.played_ids) & ~3 :]])

    @property
    def current_trick(self) -> Trick | None:
        """The trick in progress, or None when the next card is a lead."""
        return trick_in_progress(self.played, self.played_by, self.trump)

    @property
    def tricks_played(self) -> tuple[Trick, ...]:
        """Every trick so far, ending with any that is in progress."""
        return tricks_of(self.played, self.played_by, self.trump)

    @property
    def move_ids(self) -> bytes:
        """The id of every move so far: the calls, the trumps if they were named, and the cards."""
        named = [self.trump] if self.contract is Contract.ABUNDANCE and self.trump else []
        return bytes([call for _, call in self.calls] + named) + self.played_ids

    @property
    def open_seat(self) -> Seat | None:
        """The seat whose cards lie face up, if any: the bidder of an open misère, after the first trick."""
        is_open = self.auction.contract is Contract.OPEN_MISERE and len(self.played_ids) >= 4
        return self.auction.bidders[0] if is_open else None

    def hand(self, seat: Seat) -> Hand:
        """Return the cards that `seat` still holds, in order of id."""
        return tuple([PACK[number] for number in self.hand_ids[seat]])

    def dealt(self, seat: Seat) -> Hand:
        """Return the 13 cards that `seat` began with."""
        gone = [card for card, player in zip(self.played_ids, self.player_ids, strict=True) if player == seat]
        return tuple([PACK[number] for number in sorted([*self.hand_ids[seat], *gone])])

    def view(self, seat: Seat | None = None) -> View:
        """Return what `seat` may know. By default that is the seat to move."""
        seat = self.to_move if seat is None else Seat(seat)
        if seat is None:
            raise IllegalMove("the deal is over, so name the seat whose view you want")
        return View(self, seat)

    @property
    def is_made(self) -> bool:
        """Whether the deal is over and the bidders made their contract."""
        return self.chips[self.bidders[0]] > 0 if self.bidders else False

    @property
    def chips(self) -> tuple[int, ...]:
        """The chips that N, E, S and W collect. They are all zero until the deal is over."""
        contract, bidders = self.contract, self.bidders
        if self.phase is not _OVER or contract is None:
            return (0, 0, 0, 0)
        payment = self.rules.payment(contract, sum([self.tricks[seat] for seat in bidders]))
        collected = payment * 3 if len(bidders) == 1 else payment
        return tuple([collected if seat in bidders else -payment for seat in SEATS])

    @property
    def goulash_follows(self) -> bool:
        """Whether the deal has been thrown in, and the rules call for a goulash next."""
        is_thrown_in = self.phase is _OVER and self.contract is None
        return is_thrown_in and Variant.GOULASH in self.rules.variants and len(self.thrown_in) < MAX_GOULASHES

    def goulash(self, cut: int) -> Deal:
        """Return the goulash that follows this deal when the pack is cut at depth `cut`."""
        if not self.goulash_follows:
            raise BadDeal("no goulash follows this deal")
        hands = tuple(map(self.hand, SEATS))
        pack = goulash_pack(hands, self.dealer, cut)
        dealer = self.dealer.left
        deal = Deal(deal_out(pack, dealer, GOULASH_PACKETS), dealer, pack[-1], self.rules)
        deal.thrown_in = (*self.thrown_in, hands)
        return deal

    def apply(self, move: Move | str | int) -> None:
        """Make a move, given as itself, its text or its id. An illegal move raises an error and changes nothing."""
        if self.phase is _OVER:
            raise IllegalMove("the deal is over")
        self.apply_id(move if type(move) is _KINDS[self.phase] else as_move(move, _KINDS[self.phase]))

    def apply_id(self, move: int) -> None:
        """Make a move, given as the id of a call, suit or card, whichever the phase wants.

        It is quicker than `apply`.
        """
        seat = self.to_move
        if seat is None or not 0 <= move < 52 or move not in self.legal_ids:
            raise self._refusal(move)
        if self.phase is not _PLAY:
            if self.phase is _AUCTION:
                self._call(CALLS[move])
            else:
                self._begin_play(SUITS[move])
            return

        card, suit, hands = _BYTE[move], _SUIT_OF[move], self.hand_ids
        hands[seat] = hands[seat].replace(card, b"")
        before = len(self.played_ids)
        self.played_ids += card
        self.player_ids += _BYTE[seat]
        # `before & 3` is the number of cards already in this trick. The second test is `Card.beats`, written out.
        if not before & 3:
            self._not_led, self._best, self._winner = _OTHER_SUITS[suit], move, seat
        elif move > self._best if suit is _SUIT_OF[self._best] else suit is self.trump:
            self._best, self._winner = move, seat

        if before & 3 != 3:
            self.to_move = seat = _LEFT[seat]
            self.legal_ids = hands[seat].strip(self._not_led) or hands[seat]
            return
        winner, tricks = self._winner, list(self.tricks)
        tricks[winner] += 1
        self.tricks = tuple(tricks)
        if before == 51 or winner in self._ends_play:
            self._end()
        else:
            self.to_move, self.legal_ids = winner, hands[winner]

    def _call(self, call: Call) -> None:
        self.auction = auction = self.auction.after(call)
        if auction.to_speak:
            self.to_move, self.legal_ids = auction.to_speak, auction.legal_ids
        elif auction.contract is None:
            self._end()
        elif auction.contract is Contract.ABUNDANCE:
            self.phase, self.to_move, self.legal_ids = _TRUMP_CHOICE, auction.bidders[0], bytes(SUITS)
        else:
            no_trumps = auction.contract.is_misere or auction.contract is Contract.ABUNDANCE_DECLARED
            self._begin_play(None if no_trumps else self.turned.suit)

    def _begin_play(self, trump: Suit | None) -> None:
        leader = self.dealer.left
        if self.contract is Contract.ABUNDANCE_DECLARED:
            leader = self.bidders[0]
            self._ends_play = leader.clockwise()[1:]
        elif trump is None:
            self._ends_play = self.bidders
        self.phase, self.trump, self.to_move, self.legal_ids = _PLAY, trump, leader, self.hand_ids[leader]

    def _end(self) -> None:
        self.phase, self.to_move, self.legal_ids = _OVER, None, b""

    def _refusal(self, move: int) -> IllegalMove:
        if self.to_move is None:
            return IllegalMove("the deal is over")
        moves = _MOVES[self.phase]
        name = moves[move] if 0 <= move < len(moves) else f"id {move}"
        verb = ("call", "name", "play")[self.phase]
        return IllegalMove(f"{self.to_move} may not {verb} {name}, only {' '.join(map(str, self.legal))}")


class View(Knowledge):
    """A view is one seat's knowledge at one moment. It keeps no hold on the deal, and so on no hidden card."""

    def __init__(self, deal: Deal, seat: Seat) -> None:
        self.rules = deal.rules
        self.seat = seat
        self.dealer = deal.dealer
        self.turned = deal.turned
        self.hand = deal.hand(seat)
        self.calls = deal.calls
        self.contract = deal.contract
        self.bidders = deal.bidders
        self.trump = deal.trump
        self.played = deal.played
        self.played_by = deal.played_by
        self.tricks = deal.tricks
        self.open_hand = deal.hand(deal.open_seat) if deal.open_seat else ()
        self.thrown_in = tuple(hands[seat] for hands in deal.thrown_in)
        self.legal = deal.legal if deal.to_move is seat else ()

    @cached_property
    def rng(self) -> Random:
        """A random generator seeded by the position, so that a bot can be asked about a view as it is about a turn."""
        return Random(repr(self))

    def sample(self, rng: Random) -> Deal:
        """Return one random deal that agrees with this view, as `samples` would."""
        return next(self.samples(rng))

    def samples(self, rng: Random) -> Iterator[Deal]:
        """Yield random deals without end, each of which stands at this position and would give this seat this view.

        Every layout that agrees with the cards played, the voids shown, the turned card and any open hand is equally
        likely. Nothing is read into the calls, or into the hands thrown in before a goulash.
        """
        position = None
        for hands in self.layouts(rng):
            position = position or self._replayed(hands)
            yield position._with_hands(hands)

    def _replayed(self, hands: list[list[Card]]) -> Deal:
        """Return a deal at this view's position, in which the seats still hold `hands`."""
        dealt = [list(hand) for hand in hands]
        for seat, card in zip(self.played_by, self.played, strict=True):
            dealt[seat].append(card)
        deal = Deal(dealt, self.dealer, self.turned, self.rules)
        deal.thrown_in = tuple(tuple(hand if seat is self.seat else () for seat in SEATS) for hand in self.thrown_in)
        for _, call in self.calls:
            deal.apply_id(call)
        if deal.phase is Phase.TRUMP_CHOICE and self.trump:
            deal.apply_id(self.trump)
        for card in self.played:
            deal.apply_id(card)
        return deal
