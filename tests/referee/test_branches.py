"""A comparison's second arm is a branch of its first. That must change no deal, and break no guarantee."""

from random import Random

import pytest
from virtual import FREE, HANGS, VirtualBot, VirtualTime, usual_answer

from arena.bots.failures import BotFailure, FaultKind
from arena.limits import Limits
from arena.referee.block import Block, play_block
from arena.referee.boards import Layout, Seating, Secrets, board_key
from arena.referee.bot_process import Conditions
from arena.referee.live_deal import Board
from arena.rules import SEATS, STANDARD, Deal, Rules

NAMES = ("new", "old", "a", "b", "c")
BOARDS = [Board(0, number, board_key("branches", 0, number), NAMES, seating=Seating.ARMS) for number in range(48)]


def compared(boards=BOARDS, rules=STANDARD, seconds=1e9, whole=(), limits=None, **bots):
    bots = {"new": VirtualBot(answer=changed)} | {name: VirtualBot() for name in NAMES[1:]} | bots
    with VirtualTime():
        return play_block(Block(boards, bots, Conditions(rules, limits or Limits(), None), seconds, whole=whole))


def second_arm(played):
    return [board.deals[1] for board in played.boards]


def whole_deals(rules=STANDARD, old=None, **bots):
    """What the old bot plays when it has the first arm, where nothing is taken from a record."""
    return [board.deals[0] for board in compared(rules=rules, **bots | {"new": old or VirtualBot()}).boards]


def other_answer(turn, index=-1):
    field, legal = ("call", turn.legal_calls[:2]) if turn.legal_calls else ("card", turn.legal_cards)
    return {field: legal[index % len(legal)]} if legal else usual_answer(turn)


def changed(turn, calls):
    return other_answer(turn) if turn.seed % 11 == 0 else usual_answer(turn)


def shy(answer):
    """Passes so often that most boards come to a goulash, and leaves a note on every move."""

    def shyly(turn, calls):
        chosen = {"call": turn.legal_calls[0]} if turn.legal_calls and turn.seed % 7 > 1 else answer(turn, calls)
        return chosen | {"note": f"{turn.seed} {len(turn.played)}"}

    return VirtualBot(answer=shyly)


def failing(kind, answer=lambda turn, calls: usual_answer(turn)):
    """At one turn in 53, whenever that turn is put to it."""

    def think(turn):
        if turn.seed % 53 == 0 and kind == "crash":
            raise BotFailure(FaultKind.CRASH, "crashed")
        return HANGS if turn.seed % 53 == 0 and kind == "timeout" else FREE

    wrong = {"error": {"error": "no"}, "illegal": {}}.get(kind)
    return VirtualBot(
        think, answer=lambda turn, calls: wrong if wrong is not None and turn.seed % 53 == 0 else answer(turn, calls)
    )


def turns_of(life):
    return [turn for call in life if call.method != "Report" for turn in call.messages]


def needing_whole_deals(played):
    return {name for name, stats in played.stats.items() if stats.needs_whole_deals}


def test_branches_are_the_deals_that_whole_play_gives_for_fewer_turns():
    opponent = VirtualBot()
    played = compared(a=opponent)
    parted = sum(board.deals[0].moves != board.deals[1].moves for board in played.boards)

    assert second_arm(played) == whole_deals()
    assert 8 < parted < 40
    assert not needing_whole_deals(played)
    assert len(turns_of(opponent.lives[1])) < 0.6 * len(turns_of(opponent.lives[0]))


def test_so_are_goulashes_and_notes():
    rules, bots = Rules(["goulash"]), {name: shy(lambda turn, calls: usual_answer(turn)) for name in NAMES[1:]}
    played = compared(rules=rules, new=shy(changed), **bots)
    goulashes = {(board.goulash_of(0, rules), board.goulash_of(1, rules)) for board in played.boards}

    assert second_arm(played) == whole_deals(rules, **bots)
    assert {(1, 1), (3, 3)} <= goulashes and any(new != old for new, old in goulashes)
    assert not needing_whole_deals(played)


@pytest.mark.parametrize("kind", ["error", "illegal", "crash", "timeout"])
def test_the_faults_of_either_bot_stay_in_its_own_arm(kind):
    clumsy_old, clumsy_new = compared(old=failing(kind)), compared(new=failing(kind, changed))

    assert second_arm(clumsy_old) == whole_deals(old=failing(kind))
    assert {fault.kind for deal in second_arm(clumsy_old) for fault in deal.faults} == {kind}
    assert second_arm(clumsy_new) == whole_deals()
    assert any(board.deals[0].faults for board in clumsy_new.boards)


@pytest.mark.parametrize("kind", ["error", "crash"])
def test_an_opponent_is_fined_in_both_arms_as_in_whole_deals(kind):
    played = compared(b=failing(kind))

    assert second_arm(played) == whole_deals(b=failing(kind))
    assert any(deal.faults for deal in second_arm(played))
    assert needing_whole_deals(played) == {"b"}


def remembering(turn, calls):
    """Plays by how many turns of this deal it has been asked."""
    return other_answer(turn, sum(each.deal_id == turn.deal_id for each in turns_of(calls)))


def needs_to_have_bid(turn, calls):
    has_bid = any(each.deal_id == turn.deal_id for call in calls if call.method == "Bid" for each in call.messages)
    return usual_answer(turn) if turn.legal_calls or has_bid else {"error": "KeyError"}


@pytest.mark.parametrize("traits", [{"answer": remembering}, {"answer": needs_to_have_bid}, {"wants_reports": True}])
def test_an_opponent_that_keeps_state_or_takes_reports_gets_whole_deals(traits):
    opponent = VirtualBot(**traits)
    played = compared(c=opponent)
    reports = [deal for call in opponent.lives[-1] if call.method == "Report" for deal in call.messages]

    assert needing_whole_deals(played) == {"c"}
    assert second_arm(played) == whole_deals(c=VirtualBot(**traits))
    assert len(reports) == len(BOARDS) * opponent.wants_reports


def test_so_does_one_that_does_not_use_its_seeds_and_the_next_block_need_not_find_out_again():
    rng = Random(1)
    opponent = VirtualBot(answer=lambda turn, calls: other_answer(turn, rng.randrange(13)))
    played = compared(a=opponent)
    first_turns = {turn.deal_id: turn for turn in reversed(turns_of(opponent.lives[-1]))}

    assert needing_whole_deals(played) == {"a"}
    assert len(opponent.lives) == 3
    assert len(first_turns) == len(BOARDS) and not any(turn.played for turn in first_turns.values())
    assert needing_whole_deals(compared(a=opponent, whole=["a"])) == {"a"}
    assert len(opponent.lives) == 5


def requests(bot):
    return [[turn.SerializeToString() for turn in call.messages] for call in bot.lives[-1]]


def test_guarantee_1_each_turn_of_a_branch_is_one_that_a_whole_deal_has():
    branched, whole = ({name: VirtualBot() for name in NAMES[1:]} for _ in range(2))
    compared(**branched)
    compared(**whole, whole=["a"])

    for name in NAMES[1:]:
        asked, every = ({turn for batch in requests(bots[name]) for turn in batch} for bots in (branched, whole))
        assert asked == every if name == "old" else asked < every


def test_guarantee_1_who_is_asked_in_a_branch_does_not_betray_how_its_deal_will_end():
    def opening_turns(later_answer):
        def answer(turn, calls):
            if turn.legal_calls:
                return {"call": "CALL_PASS" if turn.calls else "CALL_MISERE"}
            return usual_answer(turn) if len(turn.played) < 4 else later_answer(turn)

        bots = {name: VirtualBot(answer=answer) for name in NAMES}
        lengths = [len(deal.moves) for deal in second_arm(compared(**bots))]
        turns = [turn for name in NAMES[1:] for turn in turns_of(bots[name].lives[-1])]
        return lengths, {turn.seed for turn in turns if len(turn.played) < 4}

    # Every deal is a misere, which lasts until the bidder takes a trick.
    (lengths, asked), (other_lengths, asked_then) = opening_turns(usual_answer), opening_turns(other_answer)

    assert lengths != other_lengths
    assert asked == asked_then


def test_guarantee_2_no_process_meets_a_board_twice_even_when_an_arm_is_begun_again():
    bots = {name: VirtualBot(wants_reports=name == "c") for name in NAMES[1:]} | {"new": VirtualBot(answer=changed)}
    compared(**bots)
    ids = {int.from_bytes(each, "little"): board for board in BOARDS for each in Secrets(board.key).deal_ids(0)}

    assert [len(bots[name].lives) for name in NAMES] == [1, 2, 3, 3, 3]
    for turns in (turns_of(life) for bot in bots.values() for life in bot.lives):
        assert len({ids[turn.deal_id] for turn in turns}) == len({turn.deal_id for turn in turns})
        assert len({(turn.deal_id, turn.seed) for turn in turns}) == len(turns)


def test_guarantee_2_no_process_meets_a_set_board_in_two_of_its_seats():
    layouts = [Layout.set_as(Deal.shuffled(Random(number))) for number in range(3)]
    seated = [layout._replace(seat=seat) for seat in SEATS for layout in layouts]
    played = compared([board._replace(layout=layout) for board, layout in zip(BOARDS, seated, strict=False)][1:])

    assert [board.layout for board in played.boards] == seated[1:4]


def test_guarantee_4_blocks_batches_and_time_do_not_change_the_deals():
    boards = compared().boards
    short = compared(seconds=0).boards

    assert compared(BOARDS[:13]).boards + compared(BOARDS[13:], limits=Limits(batch_size=3)).boards == boards
    assert compared(whole=["b"]).boards == boards
    assert 0 < len(short) < len(boards) and short == boards[: len(short)]
