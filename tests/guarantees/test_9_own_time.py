"""A bot that would keep within its time if its deals were played one after another is never fined."""

from itertools import pairwise
from random import Random

import pytest
from support import against_bidders, block_of, write_bot
from virtual import FREE, VirtualBot, bids_solo, computes, play_virtually, remembering, sleeps

from arena.limits import Limits
from arena.referee.block import play_block
from arena.referee.boards import Seating, Secrets, board_key
from arena.referee.clock import Cost
from arena.rules import STANDARD, Rules


def is_report(message):
    return hasattr(message, "view")


def is_first_call(message):
    return not is_report(message) and bool(message.legal_calls) and message.seat not in message.callers


def pattern(rng):
    """A cost for each message, in no particular unit."""
    trick, rarity, sleepiness = rng.randrange(12), rng.choice([7, 40, 300]), rng.choice([1, 1, 2, 30])
    weigh = rng.choice(
        [
            is_first_call,
            is_report,
            lambda message: not is_report(message) and bool(message.legal_trumps),
            lambda message: not is_report(message) and len(message.played) // 4 == trick,
            lambda message: not is_report(message) and message.seed % rarity == 0,
            lambda message: not is_report(message) and message.deal_id % 5 == 0,
            lambda message: not is_report(message) and 0.5 ** (13 - len(message.hand)),
            lambda message: 1 if is_report(message) else Random(message.seed).paretovariate(1.2),
        ]
    )
    return lambda message: Cost(weigh(message) + 1e-3, (weigh(message) + 1e-3) * sleepiness)


def recollection(rng):
    """The cost of a plan that is made once in a deal, from some trick on, and kept by its id. Most bots have none."""
    cards, weight, sleepiness = rng.randint(2, 13), rng.choice([0, 0, 1, 20]), rng.choice([1, 1, 30])
    return lambda turn: Cost(weight, weight * sleepiness) if len(turn.hand) <= cards else FREE


def deal_by_deal(bot, boards, seed):
    """For each rotation, the messages that the bot was sent, in the order of their boards."""
    ids = {}
    for board in range(boards):
        secrets = Secrets(board_key(seed, 0, board))
        ids |= {int.from_bytes(each, "little"): board for goulash in range(4) for each in secrets.deal_ids(goulash)}
    return [
        sorted(
            (message for call in life for message in call.messages),
            key=lambda message: ids[(message.view if is_report(message) else message).deal_id],
        )
        for life in bot.lives
    ]


def keeps_within_its_time(messages, think, limits):
    """The rule for one message at a time, written apart from the referee's."""
    step, full = limits.decision_seconds, limits.bank_seconds
    bank, idle_bank = full, full + 1
    for message in messages:
        credit, (cpu, wall) = 0 if is_report(message) else step, think(message)
        bank, idle_bank = bank + credit - cpu, idle_bank + credit + 0.02 - (wall - cpu)
        if bank < 0 or idle_bank < 0:
            return False
        bank, idle_bank = min(bank, full), min(idle_bank, full + 1)
    return True


def scaled(think, factor):
    return lambda message: Cost(*(factor * seconds for seconds in think(message)))


@pytest.mark.parametrize("case", [*range(30), *(pytest.param(n, marks=pytest.mark.matrix) for n in range(30, 300))])
def test_whatever_its_pattern_its_rivals_the_block_and_the_batch(case):
    rng, seed = Random(case), f"case {case}"
    boards, rules = rng.choice([3, 20, 80]), rng.choice([STANDARD, Rules(["goulash"])])
    limits = {"decision_ms": rng.choice([1, 100, 3000]), "bank_seconds": rng.choice([0.05, 0.5, 10, 60])}
    wants_reports, think, plan = rng.random() < 0.5, pattern(rng), recollection(rng)
    play_virtually(rehearsal := VirtualBot(wants_reports=wants_reports), boards, rules=rules, seed=seed)
    rotations = deal_by_deal(rehearsal, boards, seed)
    costs = {}
    for messages in rotations:
        in_order = remembering(plan, think)
        costs |= {id(message): in_order.think(message) for message in messages}
    # As slow as it can be.
    low, high = 1e-6, 1e6
    while high / low > 1.001:
        middle = (low * high) ** 0.5
        costed = scaled(lambda message: costs[id(message)], middle)
        if all(keeps_within_its_time(messages, costed, Limits(**limits)) for messages in rotations):
            low = middle
        else:
            high = middle

    pace = computes(limits["decision_ms"] / 1000 * rng.choice([0, 0.9]))
    rivals = [VirtualBot(lambda message: pace, start_seconds=rng.choice([0, 12])) for _ in range(3)]
    start_seconds = rng.choice([0, 0, 20])
    bot = remembering(scaled(plan, low), scaled(think, low), start_seconds=start_seconds, wants_reports=wants_reports)
    options = {"seconds": rng.choice([30, 480, 1e9]), "batch_size": rng.choice([None, None, 1, 5, 1024]), **limits}

    assert play_virtually(bot, boards, rivals, rules, seed=seed, **options).faults == []
    assert len(bot.lives) == 4


def test_long_first_calls_beside_a_rival_that_starts_slowly():
    bot = VirtualBot(lambda turn: computes(0.6) if is_first_call(turn) else FREE)
    played = play_virtually(bot, 100, [VirtualBot(start_seconds=12) for _ in range(3)], seconds=1200)

    assert len(played.boards) == 100
    assert played.faults == []


@pytest.mark.parametrize("spend", [computes, sleeps])
def test_a_bot_with_a_memory_is_not_restarted_when_its_long_turns_fill_a_batch(spend):
    bot = remembering(
        lambda turn: spend(0.4) if len(turn.hand) <= 6 else FREE,
        lambda turn: spend(0.45) if len(turn.hand) == 4 else FREE,
    )
    played = play_virtually(bot, 200, [VirtualBot(start_seconds=4, answer=bids_solo) for _ in range(3)])

    assert max(call.cost.wall_seconds for life in bot.lives for call in life) > 30
    assert (played.faults, len(bot.lives)) == ([], 4)


@pytest.mark.parametrize("share", [0.3, 1])
def test_no_call_has_less_time_than_a_bank_that_is_capped_after_each_call_would_give(share):
    rng, bot = Random(share), VirtualBot()
    bank = None

    def think(turn):
        return computes(spending)

    def before_call(turns):
        nonlocal bank, spending
        if not bot.lives[-1]:
            bank = 0.5
        floors.append(bank + 0.01 * len(turns))
        spending = 0.999 * floors[-1] / len(turns) * (rng.random() < share)
        bank = min(floors[-1] - spending * len(turns), 0.5)

    floors, spending = [], 0
    bot.think, bot.before_call = think, before_call
    played = play_virtually(bot, 40, decision_ms=10, bank_seconds=0.5)
    allowances = [call.allowance for life in bot.lives for call in life]

    assert played.faults == []
    for floor, allowance in zip(floors, allowances, strict=True):
        assert floor - 1e-9 <= allowance.cpu_seconds


@pytest.mark.parametrize(("decision_ms", "bank_seconds"), [(100, 10), (100, 0.3), (20, 10), (5, 0.5)])
@pytest.mark.parametrize("overhead", [0, 0.001])
@pytest.mark.parametrize("seconds", [10, 1e9])
def test_to_spend_all_that_it_is_told_is_never_fined_and_uses_about_decision_ms(
    decision_ms, bank_seconds, overhead, seconds
):
    bot = VirtualBot(lambda turn: computes(bot.seconds_left + overhead))
    played = play_virtually(bot, 40, seconds=seconds, decision_ms=decision_ms, bank_seconds=bank_seconds)
    stats = played.stats["tested"]

    assert played.faults == []
    assert 1000 * stats.cpu_seconds / stats.decisions == pytest.approx(decision_ms, rel=0.12)


def test_a_bot_that_takes_all_it_can_without_a_fine_gets_one_bank_for_each_process():
    def unfined(seconds):
        played = play_virtually(VirtualBot(lambda turn: computes(seconds)), 20, bank_seconds=1)
        return None if played.faults else played.stats["tested"]

    *_, greediest = filter(None, map(unfined, [0.1, 0.104, 0.108, 0.112, 0.12, 0.15]))

    assert 0.1 * greediest.decisions < greediest.cpu_seconds <= 0.1 * greediest.decisions + 4


def test_the_loan_must_be_earned_and_the_fines_grow_with_the_excess():
    fined = [
        len(play_virtually(VirtualBot(lambda turn, each=each: computes(each)), 80).fined)
        for each in (0.1, 0.15, 0.2, 0.4)
    ]

    assert fined[0] == 0
    assert all(fewer < more for fewer, more in pairwise(fined))
    # Over half of these deals are thrown in, or end at once.
    assert fined[-1] > 0.4 * 320


def test_spending_the_whole_loan_at_once_is_fined_too():
    played = play_virtually(VirtualBot(lambda turn: computes(1.6) if is_first_call(turn) else FREE), 80)

    assert len(played.fined) > 320 / 4
    assert {fault.kind for *_, fault in played.faults} == {"timeout"}


def test_with_real_processes_when_the_long_turns_come_together():
    methods = """
        def bid(self, turn):
            until = time.process_time() + (0.12 if turn.seat == Seat.N and not turn.calls else 0)
            while time.process_time() < until:
                pass
            return "pass"
        """
    block = block_of(against_bidders(write_bot("bursty.py", methods)), 32, decision_ms=40, bank_seconds=0.2)
    # Those on which it is eldest at N in the first rotation, so that it is asked all its first calls at once.
    eldest = [
        board for board in block.boards if board.number % 4 == 0 and Seating.ROTATIONS.places(board.number, 0)[0] == 0
    ]
    played = play_block(type(block)(eldest, block.programs, block.conditions, block.seconds))

    assert played.stats["tested"].cpu_seconds > 8 * 0.1
    assert played.stats["tested"].first_fault is None


@pytest.mark.slow
@pytest.mark.parametrize(
    "play",
    [
        pytest.param("if len(turn.hand) <= 6 and self.is_new(turn): self.think(0.07)", id="memory"),
        pytest.param("if len(turn.hand) == 4: self.think(0.07)", id="late thinker", marks=pytest.mark.matrix),
        pytest.param("if len(turn.hand) == 4: time.sleep(0.2)", id="sleeper", marks=pytest.mark.matrix),
        pytest.param("self.think(turn.seconds_left)", id="spender", marks=pytest.mark.matrix),
    ],
)
def test_each_kind_with_real_processes_that_start_slowly(play):
    methods = f"""
        def start(self, game):
            self.known = set()
            time.sleep(0.5)

        def is_new(self, turn):
            return turn.deal_id not in self.known and not self.known.add(turn.deal_id)

        def think(self, seconds):
            until = time.process_time() + seconds
            while time.process_time() < until:
                pass

        def play(self, turn):
            {play}
            return turn.legal[0]
        """
    played = play_block(block_of(against_bidders(write_bot("kind.py", methods)), 12, decision_ms=10, bank_seconds=0.2))

    assert len(played.boards) == 12
    assert played.stats["tested"].first_fault is None
