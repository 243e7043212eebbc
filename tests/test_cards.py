"""What a review's cards say, checked against the words and the boards themselves."""

import dataclasses
import re

import gymnasium as gym
import pytest
from experiment_files import read_rows

import guessgym
from guessgym import review
from guessgym.baselines.cards import Mistake, stake_text
from guessgym.envs.guess_who.board_sources import load_board
from guessgym.experiments.reporting import page

pytestmark = pytest.mark.filterwarnings("ignore:.*moves were masked")

WORDS = ["bat", "cat", "hat", "mat", "rat", "tax", "cot", "hot", "toy"]
WORDS += ["jazz", "buzz", "fuzz", "fizz", "tree", "free", "flee"]
BOARD = "random:characters=7,traits=6,seed=3"


def cards(*arguments, **keywords):
    return [move.card for move in review(*arguments, **keywords).worst_moves]


def fitting(card):
    board = card.board.replace(" ", "")
    missed = "".join(re.findall(r"Missed: ([a-z ]+)\.", card.facts))
    blank = f"[^{board}{missed}]"
    return [word for word in WORDS if re.fullmatch(board.replace("_", blank), word)]


def test_a_hangman_card_counts_the_words_that_hold_each_letter():
    found = cards("unigram", "hangman", words=WORDS) + cards("bigram", "hangman", words=WORDS)
    assert any("A likelier letter" in card.why for card in found)
    for card in found:
        words = fitting(card)
        played, best = (sum(c.move in word for word in words) for c in (card.played, card.best))
        assert card.played.effects[0].startswith(f"in {played} of {len(words)} word")
        assert card.best.effects[0].startswith(f"in {best} of {len(words)} word")
        assert ("sure miss" in card.why) == (played == 0)
        assert ("A likelier letter" in card.why) == (best > played > 0)
        assert not card.stake


@pytest.mark.parametrize("reward", ["win", "mistakes"])
def test_a_hangman_card_says_where_a_win_was_thrown_away(reward):
    words = ["tea", "eat", "ate", "sass", "sassiness"]
    found = review("unigram", "hangman", words=words, lives=1, reward=reward)
    assert found.measure == ("win_rate" if reward == "win" else "mean_mistakes")
    stakes = [move.card.stake for move in found.worst_moves]
    assert any(stake.startswith("A sure win was thrown away") for stake in stakes)
    for move in found.worst_moves:
        before, after = map(float, re.findall(r"([\d.]+)%", move.card.stake))
        # With one life, a game has a mistake just when it is lost.
        lost = move.regret / 2 if reward == "win" else move.regret
        assert before - after == pytest.approx(100 * lost, abs=0.11)
        assert move.card.facts.startswith("1 of 1 life left.")


def test_a_card_gives_a_cheaters_own_answer():
    card = cards("unigram", "adversarial-hangman", words=WORDS[9:])[0]
    assert (card.board, card.played.move) == ("_ _ z z", "e")
    assert card.facts == "No misses yet. 4 words fit: buzz, fizz, fuzz, jazz."
    assert card.played.effects == ["in 0 of 4 words", "the host answers with a miss, keeping 4"]


def test_a_guess_who_card_splits_the_standing_characters_by_both_questions():
    board, whys = load_board("classic"), []
    found = cards("greedy", "guess-who") + cards("greedy-static", "guess-who", opponent=None)
    for card in found:
        sides = []
        for choice in (card.played, card.best):
            column = board.has[:, board.traits.index(choice.move)]
            for answer, effect in zip((True, False), choice.effects, strict=True):
                names = re.findall("[A-Z][a-z]+", effect)
                assert all(column[board.names.index(name)] == answer for name in names)
            sizes = [int(re.search(r"\((\d+)\)", effect)[1]) for effect in choice.effects]
            assert f"You have {sum(sizes)} standing" in card.facts
            sides.append(min(sizes))
        assert card.why.startswith("A more even split") == (sides[1] > sides[0] > 0)
        assert card.why.startswith("A gamble") == (sides[1] < sides[0] and "opponent" in card.facts)
        whys.append(card.why)
    assert "the opponent will find you with 1 more question" in whys[0]
    assert found[0].stake == "The last chance of a win was thrown away: it fell from 25% to 0%."
    assert any("wastes a turn" in why for why in whys)


def test_a_best_move_that_rules_nobody_out_is_called_a_wait():
    env = gym.make("guessgym/GuessWho-v0", board=BOARD, opponent="equilibrium")
    env.reset(seed=0)
    seen, engine = env.step(0)[0], env.unwrapped.engine
    card = engine.game.part("scoring")(engine).card(Mistake("", seen, 1, 0, -0.5, 0.5))
    assert card.best.move == f"{engine.setup.action_labels[0]} again, to pass"
    assert any(effect.endswith("(0): nobody") for effect in card.best.effects)
    assert card.why.startswith("A wait")


def test_naming_too_late_and_too_soon_are_both_explained():
    late = cards("greedy", "guess-who", board=BOARD, rules="official")
    assert any("no time for another question" in card.why for card in late)
    soon = cards("random", "guess-who", board=BOARD, rules="official", opponent=None)
    assert any(re.search("Too soon|ruled out", card.why) for card in soon)


def test_a_users_boards_keep_their_names(tmp_path):
    rows = ["name,useless,hat,old", "Ada,T,T,T", "Ben,T,T,F", "Cy,F,F,T", "Di,T,F,F"]
    (tmp_path / "a.csv").write_text("\n".join(rows))
    card = cards("random", "guess-who-boards", boards=[tmp_path / "a.csv"], opponent=None)[0]
    assert card.facts.startswith("Board 0. You have")
    assert card.played.move in ("useless", "hat", "old")
    assert re.search("Ada|Ben|Cy|Di", card.best.effects[0])


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ((1, 0), "A sure win was thrown away: the chance fell from 100% to 50%."),
        ((0.25, 0), "The chance of a win fell from 62.5% to 50%."),
        ((0.5, 0.5), ""),
    ],
)
def test_the_stake_is_the_fall_in_the_chance_of_a_win(values, text):
    assert stake_text(*values) == text


@pytest.mark.parametrize("game", ["hangman", "adversarial-hangman"])
def test_no_card_or_replay_spells_a_slur(game, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "draw", lambda *chart: "<svg></svg>")
    (path := tmp_path / "words.txt").write_text("\n".join(WORDS[9:]))
    env = {"words": str(path), "split": "all", "lives": "none"}
    study = {"name": "s", "game": game, "agents": ["unigram", "bigram"], "env": env}

    def shown(out):
        found = dataclasses.asdict(review("unigram", game, words=env["words"], lives=None))
        guessgym.run_experiment({"study": [study | {"regret": True}]}, tmp_path / out)
        report = (tmp_path / out / "report.html").read_text("utf-8")
        report = re.sub('base64,[^"]*', "", report)
        return found[
            "mean_regret"
        ], f"{found} {report} {read_rows(tmp_path / out / 'blunders.csv')}"

    regret, text = shown("plain")
    word = re.search("Found “(.*?)”", text)[1]
    monkeypatch.setattr("guessgym.envs.hangman.slurs._pattern", lambda: re.compile(word))
    same_regret, text = shown("guarded")
    assert word not in text
    assert "words fit" in text
    assert same_regret == regret
