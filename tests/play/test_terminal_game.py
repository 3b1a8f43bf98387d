from support import run_arena


def test_a_person_plays_whole_deals_and_is_asked_again_after_a_mistake():
    output = run_arena("play", "--deals=3", "--seed=1", input="nonsense\n PASS \n" + "1\n" * 60).stdout

    assert 'unknown call "nonsense"' in output
    assert output.count("Chips so far") == 3
    assert "S plays" in output


def test_the_end_of_input_ends_the_game():
    assert "Your hand: S " in run_arena("play", "random", input="").stdout
