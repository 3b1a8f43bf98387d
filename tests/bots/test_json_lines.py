"""The second transport, through an interpreter that has no kit."""

import pytest
from support import export_of, folder_of, rows_of, run_arena

PASSER = r"""
while read -r line; do
    case $line in
        '{"hello"'*) echo '{"hello": {"protocolVersion": 1}}' ;;
        *) echo "thinking" >&2; REPLY ;;
    esac
done
"""


def play(reply):
    manifest = 'run = ["sh", "bot.sh"]\nprotocol = "jsonl"'
    bot = folder_of({"bot.toml": manifest, "bot.sh": PASSER.replace("REPLY", reply)})
    return run_arena("match", bot, bot, bot, bot, "--deals=4", "--batch-size=1", "--out=out", "--format=json")


@pytest.mark.parametrize("answer", ['"call": "CALL_PASS"', '"call": 1, "later": true'])
def test_a_shell_script_plays(answer):
    run = play(f"""printf '%s\\r\\n' '{{"bid": {{"answers": [{{{answer}}}]}}}}'""")

    assert {row["faults"] for row in rows_of(run).values()} == {0}


@pytest.mark.parametrize(
    ("reply", "kind", "explanation"),
    [
        ("echo debugging", "malformed", "Print anything else to stderr"),
        ("""echo '{"play": {}}'""", "malformed", 'it has no "bid"'),
        ("""echo '{"bid": {}}'""", "malformed", "0 answers to 1 turns"),
        ("head -c 100000000 /dev/zero", "malformed", "too large"),
        ("exit 3", "crash", "exited with status 3"),
    ],
)
def test_a_bad_reply_is_a_named_fault(reply, kind, explanation):
    run = play(reply)

    assert {fault["kind"] for line in export_of("out") for fault in line["faults"]} == {kind}
    assert explanation in run.stderr
