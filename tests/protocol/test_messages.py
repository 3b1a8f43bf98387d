from itertools import combinations
from random import Random

import pytest

from arena.protocol import bot_pb2 as pb
from arena.protocol.hello import read_rules, write_hello
from arena.protocol.writing import TurnWriter, write_request
from arena.rules import Call, Card, Contract, Deal, Phase, Rules, Seat, Suit, Variant
from arena.sdk import FinishedDeal, Turn

REQUESTS = {Phase.AUCTION: pb.BidRequest, Phase.TRUMP_CHOICE: pb.ChooseTrumpRequest, Phase.PLAY: pb.PlayRequest}
DEAL_IDS = [bytes([seat]) * 8 for seat in Seat]


@pytest.mark.parametrize(
    ("kind", "wire"),
    [(Card, pb.Card), (Call, pb.Call), (Contract, pb.Contract), (Suit, pb.Suit), (Variant, pb.Variant)],
)
def test_a_number_on_the_wire_is_the_id_plus_one(kind, wire):
    prefix = kind.__name__.upper()

    assert dict(wire.items()) == {f"{prefix}_UNSPECIFIED": 0} | {f"{prefix}_{each.name}": each + 1 for each in kind}


def test_rules_survive_the_handshake():
    for variants in (chosen for count in range(6) for chosen in combinations(Variant, count)):
        rules = Rules(variants, {"misere": 9})
        hello = pb.HelloRequest.FromString(write_hello(rules, 0.1, 10, {}))

        assert read_rules(hello.rules) == rules
        assert [each.contract - 1 for each in hello.rules.values][1:] == list(rules.bids)


def test_what_the_referee_writes_is_exactly_the_seats_view():
    rng, rules, seen = Random(5), Rules(["goulash"]), set()
    for _ in range(300):
        deal = Deal.shuffled(rng, rng.choice(list(Seat)), rules)
        for _ in range(rng.choice([0, 0, 1, 3])):
            for _ in range(4):
                deal.apply("pass")
            deal = deal.goulash(rng.randint(1, 51))
        writer = TurnWriter(deal, DEAL_IDS)
        while seat := deal.to_move:
            request = REQUESTS[deal.phase].FromString(write_request([writer.turn(seat, b"\1\0\0\2")], 2.5))
            turn = Turn(request.turns[0], rules, request.clock.seconds_left)
            assert turn == deal.view(seat)
            assert (turn.seed, turn.deal_id.to_bytes(8), turn.seconds_left) == (0x02000001, DEAL_IDS[seat], 2.5)
            seen |= {
                deal.phase.name,
                str(deal.contract),
                f"open {bool(turn.open_hand)}",
                f"goulash {len(turn.thrown_in)}",
            }
            deal.apply(
                rng.choice(deal.legal[:3] if deal.phase is Phase.AUCTION and len(deal.calls) % 3 else deal.legal)
            )
        for seat in Seat:
            report = FinishedDeal(
                pb.ReportRequest.FromString(write_request([writer.finished(seat)], 1)).deals[0], rules
            )
            assert (report, report.chips) == (deal.view(seat), deal.chips)

    assert seen >= {"TRUMP_CHOICE", "open True", "goulash 3", *map(str, list(Contract)[1:])}


def test_a_card_costs_one_byte():
    deal = Deal.shuffled(Random(1))

    assert bytes(card + 1 for card in deal.hand(Seat.N)) in TurnWriter(deal, DEAL_IDS).turn(Seat.N, bytes(4))
