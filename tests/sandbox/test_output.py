from arena.limits import MB
from arena.sandbox.output import Output


def test_output_within_the_limit_is_kept_whole():
    output, lines = Output(MB), [b"%07d\n" % number for number in range(130_500)]
    for line in lines:
        output.write(line)

    assert output.kept() == b"".join(lines)


def test_a_flood_keeps_its_start_and_its_end_and_says_what_is_missing():
    output = Output(MB)
    for data in (b"first\n", *[b"x" * 65535 + b"\n"] * 80, b"last\n"):
        output.write(data)

    assert len(output.kept()) <= MB
    assert output.kept().startswith(b"first\n")
    assert b"bytes of output left out" in output.kept()
    assert output.kept().endswith(b"last\n")


def test_last_lines_leave_out_an_earlier_process():
    output = Output(MB)
    output.write(b"old\n")
    mark = output.size

    assert output.last_lines(mark) == ""
    output.write(b"new\n")
    assert output.last_lines(mark) == "new"
