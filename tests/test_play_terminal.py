import io
import os
import re
import select
import string
import sys
from subprocess import PIPE

import psutil
import pytest
from experiment_files import wait_for
from play_helpers import board_file, start_program, word_file

import guessgym
from guessgym.envs.guess_who.board_sources import load_board
from guessgym.games import GUESS_WHO


@pytest.fixture
def play(cli, monkeypatch):
    def run(lines, *arguments):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        finished = cli("play", *arguments)
        assert finished.status == 0, finished.err
        return finished.out

    return run


@pytest.fixture
def converse(cli, monkeypatch):
    """Plays with `reply(prompt)` as the person."""

    def run(reply, *arguments):
        screen = io.StringIO()

        class Person(io.StringIO):
            def readline(self):
                assert screen.tell() < 100_000, screen.getvalue()[-500:]
                return reply(screen.getvalue().rpartition("\n")[2].strip()) + "\n"

        monkeypatch.setattr(sys, "stdin", Person())
        monkeypatch.setattr(sys, "stdout", screen)
        assert cli("play", *arguments).status == 0
        return screen.getvalue()

    return run


@pytest.fixture
def words(tmp_path):
    return "--set", f"words={word_file(tmp_path)}"


@pytest.mark.parametrize("game", ["hangman", "adversarial-hangman"])
def test_slips_and_repeats_cost_nothing(play, words, game):
    lengths = ["six", "0", "5", "9" * 5000, "\ufeff6"]
    guesses = ["P", "p", "z", "Z", "", "12", "ab", "é", "\x1b[2J", *"lanet"]
    out = play(lengths + guesses, game, *words)
    assert out.count("Word length") == len(lengths)
    assert "no word in play has length 5" in out
    assert out.count("has been tried already") == 2
    assert "\x1b" not in out
    assert out.endswith("Won with 1 mistake: the word was “planet”.\n")


def test_a_lost_game_tells_the_word(play, words):
    assert "Lost: the word was “planet”" in play(
        [6, "z", "q"], "hangman", *words, "--set", "lives=2"
    )


@pytest.mark.parametrize("last", [[], ["quit", "l"]])
def test_leaving_early_keeps_the_secret(play, words, last):
    out = play([6, "p", *last], "hangman", *words)
    assert "p _ _ _ _ _" in out
    assert "p l" not in out
    assert "planet" not in out


def test_a_seed_repeats_the_game(play):
    lines = ["", *string.ascii_lowercase]
    first, again, other = (play(lines, "hangman", "--seed", seed) for seed in (1, 1, 2))
    assert first == again != other


def test_the_cheater_confesses_as_it_goes_or_only_at_the_end(play):
    lines = [5, *"eaoiu", *string.ascii_lowercase]
    open_game = play(lines, "adversarial-hangman", "--seed", 1)
    closed_game = play(lines, "adversarial-hangman", "--seed", 1, "--set", "transparent=false")
    confessed = re.findall("I was holding “(.*?)”", open_game)
    during, _, replay = closed_game.partition(f"I made {len(confessed)} swaps")
    assert confessed
    assert all(word in replay for word in confessed)
    assert confessed[0] not in during


def test_the_cheaters_switches_work_mid_game(play):
    out = play([5, "ghost", "cheat", *string.ascii_lowercase], "adversarial-hangman", "--seed", 1)
    assert f"the word was “{re.search('word: (.*)', out)[1]}”" in out
    assert "I never swapped" in out


def test_hints_come_from_any_agent_and_a_refusal_ends_nothing(play, words):
    out = play([6, "?", "? Unigram", "hint nobody", "help", *"planet"], "hangman", *words)
    assert "candidates would try “a”" in out
    assert "unigram would try" in out
    assert "unknown hangman agent 'nobody'" in out
    assert "Won with 0 mistakes" in out
    assert "name_questions=true" in play(["? binary-search"], "guess-who")


def test_guess_who_takes_words_numbers_and_names(play, tmp_path):
    table = "--set", f"board={board_file(tmp_path)}", "--set", "opponent=none", "--seed", 0
    out = play(["hatt", "Ann", "HAT?", "1", "2"], "guess-who", *table)
    assert "did you mean 'hat'" in out
    assert "nobody is named under these rules" in out
    assert "“hat” has been tried already" in out
    name = re.search(r"Won: it was (.*) \(2 questions asked\)", out)[1]
    assert f"Won: it was {name}" in play(
        [name.upper()], "guess-who", *table, "--set", "rules=official"
    )


@pytest.mark.parametrize(
    ("game", "agent"),
    [("hangman", "candidates"), ("adversarial-hangman", "random"), ("guess-who", "best-response")],
)
def test_watching_needs_no_input(play, game, agent):
    out = play([], game, "--watch", agent, "--seed", 0)
    assert agent in out
    assert re.match("Won|Lost", out.splitlines()[-1])


@pytest.mark.parametrize("as_board", [False, True])
@pytest.mark.parametrize("game", ["hangman", "adversarial-hangman"])
def test_an_agent_finds_a_word_from_outside_its_list(converse, words, game, as_board):
    def reply(prompt):
        if prompt.startswith("How many"):
            return "6"
        letter = re.search("“(.)”", prompt)[1]
        if as_board:
            return "".join(c.upper() if c == letter else "_" for c in "banana")
        return " ".join(str(n) for n, c in enumerate("banana", 1) if c == letter) or "No"

    out = converse(reply, game, *words, "--set", "lives=none", "--guesser", "candidates")
    assert "Your word is “banana”" in out
    assert "not among the words that it knows" in out
    assert " ! " not in out


def test_contradictions_about_a_word_are_pointed_out(play, tmp_path):
    # The unigram guesser asks for a, b, c and d, in that order.
    words = "--set", f"words={word_file(tmp_path, ['aaaabbbccd'])}", "--set", "lives=2"
    answers = [3, "no", "yes", "4", "__", "ab_", "2", "2", "_c_", "undo", "1", "no", "bad"]
    out = play(answers, "hangman", *words, "--guesser", "unigram")
    slips = re.findall("! (.*)", out)
    causes = ["say where", "from 1 to 3", "has 3 letters", "you said there is no “a”"]
    causes += ["you said place 2 holds “b”", "you said “b” is in _b_", "you said there is no “a”"]
    assert len(slips) == len(causes)
    assert all(cause in slip for cause, slip in zip(causes, slips, strict=True))


@pytest.mark.parametrize("rules", ["narrow", "official"])
@pytest.mark.parametrize("truthful", [True, False])
def test_an_agent_finds_a_character_or_points_out_the_false_answer(converse, rules, truthful):
    board = load_board("classic")
    has = dict(zip(board.traits, board.has[board.names.index("Maria")], strict=True))
    has["big_mouth"] ^= not truthful

    def reply(prompt):
        if prompt == "Who was it?":
            return "maria"
        yes = prompt == "Is it Maria?" or has.get(prompt[:-1].replace(" ", "_"))
        return "Y" if yes else "no"

    out = converse(reply, "guess-who", "--guesser", "greedy", "--set", f"rules={rules}")
    ending = "greedy found Maria" if truthful else "“big mouth”, which is not true of Maria"
    assert ending in out.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name a game"),
        ("hangmen", "did you mean 'hangman'"),
        ("guess-who-boards", "for agents only"),
        ("hangman --set live=3", "did you mean 'lives'"),
        ("hangman --hints nobody", "unknown hangman agent"),
        ("hangman --watch random --guesser random", "do not go together"),
        ("hangman --watch random --web", "do not go together"),
        ("hangman --port 0", "needs --web"),
        ("guess-who --guesser binary-search", "name_questions"),
        ("guess-who --guesser greedy --set opponent=naive", "no opponent"),
        ("--web --set bored=classic", "did you mean 'board'"),
        ("--web --set words=missing.txt", "missing.txt"),
        ("--web --hints nobody", "unknown"),
    ],
)
def test_a_mistake_on_the_command_line_gets_one_line(cli, arguments, cause):
    status, out, err = cli("play", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX processes")
def test_a_pipe_may_carry_any_bytes(words):
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
    with start_program("play", "hangman", *words, env=ascii_only, **pipes) as program:
        out, err = program.communicate(b"6\r\n\xff\x00\r\np\r\nl\na\nn\ne\nt", timeout=120)
    assert (program.returncode, err) == (0, b"")
    assert b"Won with 0 mistakes" in out


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX terminal")
@pytest.mark.parametrize(("key", "status"), [(b"\x03", 130), (b"\x04", 0)], ids=["^C", "^D"])
def test_control_keys_end_a_real_terminal_cleanly(words, key, status):
    import fcntl
    import termios

    ours, theirs = os.openpty()
    with start_program(
        *("play", "hangman", *words),
        prepare=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        start_new_session=True,
        stdin=theirs,
        stdout=theirs,
        stderr=PIPE,
    ) as program:
        try:
            for prompt, typed in [(b"any): ", b"6\n"), (b"Guess: ", key)]:
                screen = b""
                while not screen.endswith(prompt):
                    assert select.select([ours], [], [], 120)[0], screen
                    screen += os.read(ours, 4096)
                # Python misses a signal that comes between the prompt and the start of its read.
                wait_for(lambda: psutil.Process(program.pid).status() == psutil.STATUS_SLEEPING)
                os.write(ours, typed)
            _, err = program.communicate(timeout=120)
        finally:
            program.kill()
            os.close(ours)
            os.close(theirs)
    assert (program.returncode, err) == (status, b"")


def test_undo_goes_back_to_a_random_guessers_question(play):
    out = play(["y", "n", "undo"], "guess-who", "--guesser", "naive", "--seed", 1)
    asked = re.findall(r"^(.*)\? ", out, re.MULTILINE)
    assert len(asked) == 4
    assert asked[3] == asked[1]


def test_a_character_is_named_in_a_sentence(play):
    out = play(["Is it max?"], "guess-who", "--set", "rules=official", "--seed", 1)
    assert "it is Max?" in out


def test_traits_are_joined_with_or(play):
    lines = ["hat or bald or sad", "hat or name after Tom", "Glasses OR 12", "hat or glasses"]
    alone = "--set", "opponent=none", "--set", "name_questions=true"
    out = play(lines, "guess-who", *alone, "--set", "combine=2", "--seed", 1)
    assert "You: hat or glasses?" in out
    causes = ["1 to 2 traits, not 3", "unknown question", "“hat or glasses” has been tried"]
    slips = re.findall("! (.*)", out)
    assert all(cause in slip for cause, slip in zip(causes, slips, strict=True))


def test_a_ruled_out_name_costs_nothing_and_a_verdict_says_why(play, tmp_path):
    table = "--set", f"board={board_file(tmp_path)}", "--set", "opponent=none", "--seed", 0
    out = play(["hat", "Ann", "Cy", "Bob"], "guess-who", *table, "--set", "rules=official")
    assert "your answers have ruled Ann out" in out
    assert re.search("You named Cy, which was (right|wrong)", out.splitlines()[-1])


@pytest.mark.parametrize("failure", [SystemExit(0), KeyError("oops")])
@pytest.mark.parametrize("role", ["--watch=broken", "--guesser=broken", "--set=opponent=broken"])
def test_a_player_that_fails_gets_one_line_and_a_status(cli, monkeypatch, role, failure):
    class Broken(guessgym.Agent):
        def choose(self, observations):
            raise failure

    monkeypatch.setitem(GUESS_WHO.added_agents, "broken", Broken)
    for seed in 0, 1:  # Each side moves first in one of them.
        monkeypatch.setattr(sys, "stdin", io.StringIO("hat\n"))
        status, _, err = cli("play", "guess-who", role, "--seed", seed)
        assert (status, err.count("\n")) == (2, 1)
        assert type(failure).__name__ in err
        assert "of test_play_terminal.py" in err
