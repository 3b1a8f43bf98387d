import dataclasses
import re
from pathlib import Path

from support import ROOT, rows_of, run_arena

from arena.bots.failures import FaultKind
from arena.execution.settings import read_settings
from arena.limits import Limits
from arena.results.set_boards import read_boards


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_readmes_bot_plays():
    Path("cautious.py").write_text(blocks("README.md", "python")[0])

    assert rows_of(run_arena("match", "cautious.py", "--deals", 8, "--format", "json"))["cautious"]["faults"] == 0


def test_the_example_settings_file_is_read():
    Path("host.toml").write_text(blocks("docs/tournaments.md", "toml")[0])

    assert read_settings(Path("host.toml"), (), {}, {})[1] == Limits(decision_ms=20, memory_mb=512)


def test_the_example_of_pbn_is_read():
    Path("hands.pbn").write_text(blocks("docs/tournaments.md", "pbn")[0])

    assert len(read_boards(Path("hands.pbn"))) == 1


def test_every_limit_is_documented_with_its_default_and_every_fault_by_name():
    for limit in dataclasses.fields(Limits):
        assert f"| `{limit.name}` | {str(limit.default or 'adapts').lower()} |" in (ROOT / "docs/limits.md").read_text()
    for kind in FaultKind:
        assert f"`{kind}`" in (ROOT / "docs/bots.md").read_text()


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / (target or page.name)
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
                assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], anchor


def test_the_python_example_runs(capsys):
    exec(blocks("docs/python.md", "python")[0])

    assert [line.split()[:2] for line in capsys.readouterr().out.splitlines() if "x2" in line] == [["None", "steady"]]
