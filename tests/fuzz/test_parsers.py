"""A short, seeded run of each target. `make fuzz` runs them for long, and watches their time and memory."""

from collections import Counter
from random import Random

import pytest
from parsers import REFUSALS, class_list
from support import folder_of

from arena.bots.snapshot import take_snapshot
from arena.errors import InputError


@pytest.mark.parametrize("target", REFUSALS, ids=lambda target: target.__name__)
def test_an_input_is_read_or_is_refused_in_words(target, request, monkeypatch):
    # A process for each of these small cases would take minutes. `make fuzz` goes through the real ones.
    for module in ("bots.snapshot", "results.final", "site.class_lists.files"):
        monkeypatch.setattr(f"arena.{module}.run_capped", lambda call, unpacked_mb: call())
    if target is class_list:
        request.getfixturevalue("django")
    outcomes = Counter()
    for number in range(150):
        try:
            target(Random(number), scale=0.01).read()
            outcomes["read"] += 1
        except REFUSALS[target] as refusal:
            assert str(refusal)
            outcomes["refused"] += 1

    assert outcomes["read"] and outcomes["refused"]


@pytest.mark.parametrize("part", ["a.", '"a" . ', "'.'."])
@pytest.mark.parametrize("line", ["{}a = 1", "[{}a]", "b = {{ {}a = 1 }}"])
def test_a_long_dotted_key_is_refused_unparsed(part, line):
    with pytest.raises(InputError, match="a dotted name may have 16 parts"):
        take_snapshot(folder_of({"bot.toml": line.format(part * 1000)}), 1)
