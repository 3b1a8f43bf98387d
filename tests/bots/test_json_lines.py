"""These tests play bots that speak JSON lines, and are written without a starter kit."""

import pytest
from support import block_of, folder_of, rows_of, run_arena

from arena.referee.block import play_block

PASSER = r"""
while read -r line; do
    case $line in
        '{"hello"'*) echo '{"hello": {"protocolVersion": 1}}' ;;
        *) echo "thinking" >&2; REPLY ;;
    esac
done
"""


def shell_bot(reply):
    manifest = 'run = ["sh", "bot.sh"]\nprotocol = "jsonl"'
    return folder_of({"bot.toml": manifest, "bot.sh": PASSER.replace("REPLY", reply)})


@pytest.mark.parametrize("answer", ['"call": "CALL_PASS"', '"call": 1, "later": true'])
def test_a_shell_script_plays(answer):
    bot = shell_bot(f"""printf '%s\\r\\n' '{{"bid": {{"answers": [{{{answer}}}]}}}}'""")
    run = run_arena("match", bot, bot, bot, bot, "--deals=4", "--batch-size=1", "--format=json")

    assert {row["faults"] for row in rows_of(run).values()} == {0}


@pytest.mark.parametrize(
    ("reply", "kind", "explanation"),
    [
        ("echo debugging", "malformed", "Print anything else to stderr"),
        ("""echo '{"play": {}}'""", "malformed", 'it has no "bid"'),
        ("""echo '{"bid": {}}'""", "malformed", "0 answers to 1 turns"),
        ("head -c 100000000 /dev/zero", "malformed", "too large"),
        ("echo debugging; exit 3", "malformed", "debugging"),
        ("exit 3", "crash", "exited with status 3"),
    ],
)
def test_a_bad_reply_is_a_named_fault(reply, kind, explanation):
    played = play_block(block_of(dict.fromkeys("abcd", shell_bot(reply)), boards=1))
    first = played.stats["a"].first_fault

    assert {fault.kind for deal in played.boards[0].deals for fault in deal.faults} == {kind}
    assert explanation in first.summary + first.evidence
