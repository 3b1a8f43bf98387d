import pytest
from example_deals import foster

from arena.rules import STANDARD, Auction, Call, Contract, IllegalMove, Phase, Rules, Seat, Suit

N, E, S, W = Seat
BIDS = "solo misere abundance abundance_in_trumps open_misere abundance_declared"


def complete_auctions(auction):
    if auction.to_speak is None:
        return [auction]
    return [end for call in auction.legal for end in complete_auctions(auction.after(call))]


def offer(deal):
    return f"{deal.to_move}: {' '.join(map(str, deal.legal))}"


# The first two follow Hoyle's Games Modernized (ed. Hoffmann, 1909).
@pytest.mark.parametrize(
    ("calls", "contract", "bidders", "leader"),
    [
        ("N pass, E prop, S pass, W pass, N cop", Contract.PROP_AND_COP, (E, N), N),
        (
            "N prop, E pass, S misere, W abundance, N abundance_in_trumps, S open_misere, W abundance_declared, "
            "N pass, S pass",
            Contract.ABUNDANCE_DECLARED,
            (W,),
            W,
        ),
        ("N prop, E cop, S solo, W pass, N pass, E pass", Contract.SOLO, (S,), N),
        ("N prop, E pass, S pass, W pass, N solo", Contract.SOLO, (N,), N),
        ("N pass, E pass, S pass, W prop, N pass, W pass", None, (), None),
    ],
)
def test_worked_auctions(calls, contract, bidders, leader):
    deal = foster(" ".join(calls.replace(",", "").split()[1::2]))
    assert ", ".join(f"{seat} {call}" for seat, call in deal.calls) == calls
    assert (deal.contract, deal.bidders, deal.to_move) == (contract, bidders, leader)
    assert deal.phase is (Phase.PLAY if contract else Phase.OVER)


@pytest.mark.parametrize("dealer", Seat)
@pytest.mark.parametrize(
    ("variants", "count", "thrown_in"),
    [
        ([], 2744, 5),
        (["one-round"], 378, 5),
        (["no-prop-and-cop"], 694, 1),
        (["one-round", "no-prop-and-cop"], 210, 1),
        (["misere-higher", "overtricks", "goulash"], 2744, 5),
    ],
)
def test_counts_of_complete_auctions(variants, count, thrown_in, dealer):
    ends = complete_auctions(Auction.opening(dealer, Rules(variants)))
    assert len(ends) == count
    assert sum(end.contract is None for end in ends) == thrown_in


def test_the_five_auctions_that_are_thrown_in():
    ends = complete_auctions(Auction.opening(W, STANDARD))
    assert {" ".join(f"{seat}:{call}" for seat, call in end.calls) for end in ends if end.contract is None} == {
        "N:pass E:pass S:pass W:pass",
        "N:prop E:pass S:pass W:pass N:pass",
        "N:pass E:prop S:pass W:pass N:pass E:pass",
        "N:pass E:pass S:prop W:pass N:pass S:pass",
        "N:pass E:pass S:pass W:prop N:pass W:pass",
    }


@pytest.mark.parametrize(
    ("variant", "calls", "expected"),
    [
        (None, "", f"N: pass prop {BIDS}"),
        (None, "prop", f"E: pass cop {BIDS}"),
        (None, "prop cop", f"S: pass {BIDS}"),
        (None, "prop cop solo pass", "N: pass misere abundance abundance_in_trumps open_misere abundance_declared"),
        (None, "abundance", "E: pass abundance_in_trumps open_misere abundance_declared"),
        (None, "abundance_declared", "E: pass"),
        (None, "pass abundance_in_trumps open_misere pass", "E: pass abundance_declared"),
        (None, "pass pass prop pass", "N: pass cop"),
        (None, "pass pass prop pass pass", f"S: pass {BIDS}"),
        (None, "prop pass pass pass", f"N: pass {BIDS}"),
        ("one-round", "pass prop pass pass", "N: pass cop"),
        ("no-prop-and-cop", "", f"N: pass {BIDS}"),
        ("misere-higher", "solo", "E: pass abundance abundance_in_trumps misere abundance_declared open_misere"),
        ("misere-higher", "misere", "E: pass abundance_declared open_misere"),
    ],
)
def test_who_speaks_and_what_it_may_call(variant, calls, expected):
    assert offer(foster(calls, Rules([variant] if variant else []))) == expected


@pytest.mark.parametrize(
    ("calls", "contract", "bidders"),
    [
        ("solo misere pass pass", Contract.MISERE, (E,)),
        ("prop cop solo pass", Contract.SOLO, (S,)),
        ("pass prop pass pass cop", Contract.PROP_AND_COP, (E, N)),
        ("pass prop pass pass pass", None, ()),
        ("prop pass pass pass", None, ()),
    ],
)
def test_in_one_round_nobody_speaks_twice_but_for_the_late_cop(calls, contract, bidders):
    auction = foster(calls, Rules(["one-round"])).auction
    assert (auction.to_speak, auction.contract, auction.bidders) == (None, contract, bidders)


def test_there_is_no_contract_while_a_seat_may_still_overcall():
    deal = foster("prop cop pass")
    assert (deal.auction.standing, deal.auction.holders) == (Call.COP, (N, E))
    assert (deal.contract, deal.bidders, deal.trump) == (None, (), None)


@pytest.mark.parametrize("suit", Suit)
def test_a_plain_abundance_names_any_suit_after_the_auction(suit):
    deal = foster("pass abundance pass pass")
    assert (deal.phase, deal.trump, offer(deal)) == (Phase.TRUMP_CHOICE, None, "E: S H D C")
    deal.apply(suit)
    assert (deal.phase, deal.trump, deal.to_move) == (Phase.PLAY, suit, N)


def test_an_auction_checks_its_calls():
    with pytest.raises(IllegalMove, match="N may not call cop"):
        Auction.opening(W).after(Call.COP)
    with pytest.raises(IllegalMove, match="the auction is over"):
        foster("solo pass pass pass").auction.after(Call.PASS)
