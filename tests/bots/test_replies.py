"""These tests parse bots' replies, good and bad. tests/fuzz tries many more."""

import json

import pytest
from google.protobuf import json_format

from arena.bots.replies import read_binary, read_line
from arena.protocol import bot_pb2 as pb


def test_a_line_is_read_as_the_library_would_read_it():
    answers = [{"card": "CARD_SA"}, {"card": 3}, {"card": "nonesuch"}, {}, {"card": 3, "note": "é"}, {"error": "no"}]
    line = json.dumps({"play": {"answers": answers, "later": 1}})

    assert read_line("Play", line.encode("utf-8-sig"), 6) == json_format.Parse(line, pb.Response(), True).play


@pytest.mark.parametrize(
    "answers",
    ["[3]", '["a"]', "[null]", "[[]]", "3", '[{"card": 1e99}]', '[{"note": "\\ud800"}]', '[{"\\ud800": 1}]', "[" * 900],
    ids=lambda answers: answers[:20],
)
def test_anything_else_is_a_value_error(answers):
    with pytest.raises(ValueError):
        read_line("Play", f'{{"play": {{"answers": {answers}}}}}'.encode(), 1)


@pytest.mark.parametrize(("method", "decisions"), [("Hello", 0), ("Report", 0), ("Bid", 1)])
@pytest.mark.parametrize("value", ["[]", "{}", "0", '""'])
def test_a_flood_of_values_is_refused_unparsed_in_any_reply(method, decisions, value):
    line = f'{{"{method.lower()}": {{"answers": [{",".join([value] * 1_300_000)}]}}}}'

    with pytest.raises(ValueError, match=r"more than 1,[01]00 values"):
        read_line(method, line.encode(), decisions)


@pytest.mark.parametrize("answer", [b"\n\0", b"\x8a\0\0"], ids=["plain", "with a padded tag"])
def test_so_is_a_flood_of_answers(answer):
    with pytest.raises(ValueError, match="more than 1,100 values"):
        read_binary("Play", answer * 1_000_000, 1)


def test_long_text_is_not_taken_for_values():
    note = '\\",[{\n' * 300_000
    response = pb.PlayResponse(answers=[{"card": 3, "note": note}])

    assert read_binary("Play", response.SerializeToString(), 1) == response
    assert read_line("Play", json.dumps({"play": {"answers": [{"card": 3, "note": note}]}}).encode(), 1) == response
