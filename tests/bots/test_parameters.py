import io
import zipfile
from pathlib import Path

import pytest
from support import folder_of

from arena.bots.parameters import named_parameters
from arena.bots.snapshot import snapshot_named
from arena.errors import InputError

MANIFEST = """
run = ["python", "bot.py", "café"]
[parameters]
solo = 4.5
cop = 2
is_shy = true
"lead.style" = 'a "bold", odd one'
"""
DEFAULTS = {"solo": "4.5", "cop": "2", "is_shy": "true", "lead.style": 'a "bold", odd one'}


@pytest.mark.parametrize(
    ("typed", "bot", "parameters"),
    [
        ("mine", "mine", {}),
        ("mine@", "mine", {}),
        ("mine@solo=4.5,cop=-2", "mine", {"solo": "4.5", "cop": "-2"}),
        ("mine/@ solo = 4.5 , cop=,", "mine/", {"solo": "4.5", "cop": ""}),
        (".@net=nets/a=1@2.bin", ".", {"net": "nets/a=1@2.bin"}),
        ("ann@club/mine.py@solo=4", "ann@club/mine.py", {"solo": "4"}),
        ("localhost:5000@solo=4", "localhost:5000", {"solo": "4"}),
    ],
)
def test_parameters_follow_a_name(typed, bot, parameters):
    assert named_parameters(typed) == (bot, parameters)


def test_a_path_that_looks_like_parameters_is_taken_as_it_is():
    Path("try@solo=4/mine@2").mkdir(parents=True)

    assert named_parameters("try@solo=4") == ("try@solo=4", {})
    assert named_parameters("try@solo=4/mine@2") == ("try@solo=4/mine@2", {})
    assert named_parameters("try@solo=4/mine@2@cop=3") == ("try@solo=4/mine@2", {"cop": "3"})


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("solo", '"solo" is not NAME=VALUE'),
        ("solo:4.5", '"solo:4.5" is not NAME=VALUE'),
        ("solo=4,5", "Commas separate parameters"),
        ("solo=4,solo=5", '"solo" is set twice'),
        ("=4", "cannot name a parameter"),
        ("my solo=4", "cannot name a parameter"),
        ("solo=\x1b[2J", "all printable"),
        ("solo=" + "9" * 201, "200 characters"),
        (",".join(f"p{number}=1" for number in range(101)), "100 parameters"),
    ],
    ids=lambda text: text[:20],
)
def test_malformed_parameters_are_refused_with_the_bots_name(typed, words):
    with pytest.raises(InputError, match=f"^steady@.*{words}"):
        snapshot_named(f"steady@{typed}", 250)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("parameters = 3", "parameters: should be"),
        ("[parameters]\nsolo = [4, 5]", '"solo" should be text, a number, true or false'),
        ('[parameters]\n"my solo" = 4', "cannot name a parameter"),
    ],
)
def test_malformed_defaults_are_refused_with_the_files_name(table, words):
    with pytest.raises(InputError, match=f"^mine/bot.toml: .*{words}"):
        snapshot_named(folder_of({"bot.toml": f'run = "./bot"\n{table}'}), 250)


def test_parameters_override_the_defaults_and_change_the_name_but_not_the_hash():
    plain, bold = (snapshot_named(folder_of({"bot.toml": MANIFEST}) + more, 250) for more in ("", "@solo=4,net=a/b"))

    assert (plain.name, plain.all_parameters) == ("mine", DEFAULTS)
    assert (bold.name, bold.all_parameters) == ("mine@solo=4,net=a_b", DEFAULTS | {"solo": "4", "net": "a/b"})
    assert bold.digest == plain.digest
    assert bold.with_parameters({"solo": 3.5}).name == "mine@solo=3.5,net=a_b"
    assert len(plain.with_parameters({"words": "é" * 200}).name.encode()) < 60


@pytest.mark.parametrize("bot", ["mine", "mine/bot.py"])
def test_a_zip_for_a_site_has_the_parameters_as_its_defaults(bot):
    folder_of({"bot.toml": MANIFEST, "bot.py": "pass"})
    named, file = snapshot_named(f"{bot}@solo=4", 250), io.BytesIO()
    named.write_zip(file, with_parameters=True)
    Path("sent.zip").write_bytes(file.getvalue())
    sent = snapshot_named("sent.zip", 250)

    assert sorted(zipfile.ZipFile(file).namelist()) == ["bot.py", "bot.toml"]
    assert sent.manifest == named.manifest.model_copy(update={"parameters": named.all_parameters})
    assert sent.all_parameters["solo"] == "4"
