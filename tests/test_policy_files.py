import io
import json
import pickle
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_policies import WORDS, batch, positions, random_policy, save_random_policy

import guessgym
from guessgym import GuessGymError, GuessGymWarning
from guessgym.agents.players import flag_seen_words
from guessgym.agents.policies import archive
from guessgym.agents.policies.policy import Policy, load_policy
from guessgym.envs.guess_who.board import Board
from guessgym.envs.guess_who.setup import guess_who_setup
from guessgym.envs.hangman.setup import hangman_setup

SETUP = hangman_setup(WORDS, test_size=10)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return save_random_policy(tmp_path_factory.mktemp("policy") / "p.npz", SETUP, "hangman")


def rewritten(source, target, metadata=(), **changes):
    arrays = dict(np.load(source, allow_pickle=False))
    arrays["metadata"] = json.dumps(json.loads(arrays["metadata"].item()) | dict(metadata))
    np.savez(target, **{name: a for name, a in (arrays | changes).items() if a is not None})
    return target


def test_the_file_is_a_plain_npz_with_json_metadata(saved):
    metadata = json.loads(np.load(saved, allow_pickle=False)["metadata"].item())
    assert (metadata["version"], metadata["game"]) == (4, "hangman")
    assert metadata["words"]["digest"] == SETUP.words.digest
    assert metadata["words"]["split"] == "train"


@pytest.mark.parametrize(
    ("version", "method", "temperature"),
    [(1, "warm start (words), then ppo", 0.1), (2, "ppo", 1), (3, "warm start (words)", 1)],
)
def test_only_an_older_file_takes_its_temperature_from_its_method(
    saved, tmp_path, version, method, temperature
):
    path = rewritten(saved, tmp_path / "p.npz", {"version": version, "method": method})
    assert archive.read_policy(path).metadata.temperature == temperature


@pytest.mark.parametrize(
    ("method", "rl", "temperature"),
    [
        ("warm start (words)", {"temperature": 0.5}, 0.1),
        ("warm start (words), then native-ppo", {"temperature": 0.5}, 0.5),
        ("warm start (words), then ppo", {}, 0.1),
        ("warm start (words), then warm start (imitating bayes)", {}, 1),
        ("DQN, exported from a script", {}, None),
    ],
)
def test_an_older_file_has_the_chances_that_it_learned_with_and_is_not_sampled(
    saved, tmp_path, method, rl, temperature
):
    old = {"version": 2, "method": method, "settings": {"rl": rl}}
    policy = load_policy(rewritten(saved, tmp_path / "p.npz", old), SETUP, "hangman")
    seen = positions(batch("hangman"))
    scores = np.where(SETUP.allowed(seen), policy.scores(seen), -np.inf).astype(float)
    expected = np.exp((scores - scores.max(1, keepdims=True)) / (temperature or 1e-12))
    expected /= expected.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(policy.probabilities(seen), expected, atol=1e-4)
    np.testing.assert_array_equal(policy.predict(seen)[0], scores.argmax(axis=1))


@pytest.mark.parametrize("sampled", [False, True])
def test_a_policy_samples_if_asked_or_if_its_file_says_so(saved, tmp_path, sampled):
    path = rewritten(saved, tmp_path / "p.npz", {"sampled": sampled})
    policy = load_policy(path, SETUP, "hangman", seed=0)
    opening = positions(batch("hangman", 1), steps=0).repeat(4000, axis=0)
    actions = policy.predict(opening, deterministic=False)[0]
    shares = np.bincount(actions, minlength=SETUP.action_count) / len(actions)
    np.testing.assert_allclose(shares, policy.probabilities(opening[0]), atol=0.03)
    usual, likeliest, drawn = (
        guessgym.evaluate(path, "hangman", words=WORDS, lives=None, deterministic=how)
        for how in (None, True, False)
    )
    assert likeliest.mean_mistakes != drawn.mean_mistakes
    assert usual.mean_mistakes == (drawn if sampled else likeliest).mean_mistakes


def test_chances_keep_their_meaning_under_wider_rules():
    narrow, wide = guess_who_setup(), guess_who_setup(rules="official", name_questions=True)
    saved, seen = random_policy(narrow, "guess-who", "sizes"), positions(batch("guess-who"), 9)
    padded = np.pad(seen, ((0, 0), (0, wide.question_count - narrow.question_count)))
    chances, sure = Policy(wide, saved).probabilities(padded), narrow.standing(seen).sum(1) == 1
    assert 0 < sure.sum() < len(seen)
    expected = Policy(narrow, saved).probabilities(seen[~sure])
    np.testing.assert_allclose(chances[~sure, : narrow.question_count], expected)
    np.testing.assert_array_equal(chances[sure, wide.question_count :], narrow.standing(seen[sure]))


@pytest.mark.parametrize("rules", ["narrow", "official"])
def test_a_sizes_policy_sees_only_counts_and_makes_no_useless_move(rules):
    env = batch("guess-who", 32, rules=rules)
    setup, seen = env.setup, positions(env)
    seen = seen[setup.standing(seen).sum(axis=1) > 1]
    policy, changed = Policy(setup, random_policy(setup, "guess-who", "sizes")), seen.copy()
    for part in setup.own_character, setup.opponent_standing:
        part(changed)[:] = np.roll(part(seen), 5, axis=1)
    setup.asked(changed)[:] = 0
    chances, standing = policy.probabilities(seen), setup.standing(seen).astype(int)
    np.testing.assert_allclose(policy.probabilities(changed), chances)
    yes = standing @ setup.answers.T
    useful = np.hstack([(yes > 0) & (yes < standing.sum(1, keepdims=True)), standing > 0])
    np.testing.assert_array_equal(chances > 0, useful[:, : setup.action_count])


def test_a_hangman_policy_ignores_the_lives_and_plays_both_games(saved):
    seen = positions(batch("hangman"))
    one_life = seen.copy()
    one_life[:, -1] = 1
    policy = load_policy(saved, SETUP, "hangman")
    assert (policy.predict(seen)[0] == policy.predict(one_life)[0]).all()
    assert guessgym.evaluate(saved, "adversarial-hangman", words=WORDS).win_rate == 1


def test_a_policy_pickles(saved):
    policy, seen = load_policy(saved, SETUP, "hangman"), positions(batch("hangman"))
    assert (pickle.loads(pickle.dumps(policy)).predict(seen)[0] == policy.predict(seen)[0]).all()


def test_a_path_works_as_a_guess_who_opponent(tmp_path):
    path = save_random_policy(tmp_path / "p.npz", guess_who_setup(), "guess-who")
    assert gym.make("guessgym/GuessWho-v0", opponent=str(path)).unwrapped.opponent.metadata
    assert guessgym.evaluate(path, "guess-who", opponent=path).win_rate == 0.5


@pytest.mark.parametrize("rules", ["narrow", "official"])
def test_a_guess_who_policy_asks_the_same_under_wider_rules(tmp_path, rules):
    path = save_random_policy(tmp_path / "p.npz", guess_who_setup(), "guess-who")
    plain = guessgym.evaluate(path, "guess-who", opponent=None)
    wider = guessgym.evaluate(path, "guess-who", opponent=None, rules=rules, name_questions=True)
    assert (wider.win_rate, wider.mean_questions) == (1, plain.mean_questions)


@pytest.mark.parametrize(("learned", "offered"), [(1, 1), (1, 2), (2, 3)])
def test_moves_keep_their_meaning_when_questions_are_added(learned, offered):
    trained = guess_who_setup(rules="official", combine=learned)
    wide = guess_who_setup(rules="official", name_questions=True, combine=offered)
    saved = random_policy(trained, "guess-who", "mlp")
    seen = positions(batch("guess-who", rules="official", combine=learned, opponent="naive"))
    seen[::2, -trained.question_count :] = 1
    padded = np.pad(seen[:, :72], ((0, 0), (0, wide.question_count)))
    same = [
        72 + wide.action_labels.index(q) for q in trained.action_labels[: trained.question_count]
    ]
    padded[:, same] = trained.asked(seen)
    labels = [
        [setup.action_labels[action] for action in Policy(setup, saved).predict(rows)[0]]
        for setup, rows in ((trained, seen), (wide, padded))
    ]
    assert labels[0] == labels[1]
    assert labels[0][0].startswith("it is")


def test_seen_test_words_are_counted_in_any_list_and_split(saved):
    policy = load_policy(saved, SETUP, "hangman")
    assert flag_seen_words(policy, hangman_setup(WORDS, "test", test_size=10), "it") == 0
    assert flag_seen_words(policy, SETUP, "it") == 0
    for words, seed in ((WORDS, 1), ([*WORDS[:20], "other", "words"], 0)):
        other = hangman_setup(words, "test", seed, 15)
        expected = len(set(other.pool.words) & set(SETUP.pool.words))
        assert flag_seen_words(policy, other, "it") == expected > 0
    with pytest.warns(GuessGymWarning, match="trained on"):
        guessgym.evaluate(saved, "hangman", words=WORDS, split="test", split_seed=1, test_size=15)


@pytest.mark.parametrize(
    ("trained", "played", "message"),
    [
        (SETUP, hangman_setup(["да", "нет"], "all"), "set alphabet=abcdefghijklmnopqrstuvwxyz "),
        (SETUP, guess_who_setup(), "a policy for hangman"),
        (guess_who_setup(), SETUP, "a policy for guess-who"),
        (guess_who_setup(), guess_who_setup(Board("ab", "x", [[0], [1]])), "another board"),
        (guess_who_setup(rules="official"), guess_who_setup(), "rules=official"),
        (guess_who_setup(name_questions=True), guess_who_setup(), "name_questions=true"),
        (guess_who_setup(combine=2), guess_who_setup(), "combine=2"),
    ],
)
def test_a_policy_for_another_game_is_refused(trained, played, message):
    saved = random_policy(trained, "hangman" if trained is SETUP else "guess-who")
    with pytest.raises(GuessGymError, match=message):
        Policy(played, saved)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"metadata": {"version": 5, "novelty": 1}}, "version 5.*upgrade"),
        ({"metadata": {"format": "other"}}, "not a guessgym policy"),
        ({"metadata": {"network": {"width": 10**9}}}, "network.width"),
        ({"seen": None}, "training words"),
        ({"out_bias": None}, "do not fit"),
        ({"out_bias": np.zeros(3)}, "do not fit"),
        ({"out_bias": np.full(26, np.nan)}, "finite"),
        ({"out_bias": np.array([{}], object)}, "damaged"),
    ],
)
def test_wrong_contents_get_a_clear_error(saved, tmp_path, changes, message):
    with pytest.raises(GuessGymError, match=message):
        load_policy(rewritten(saved, tmp_path / "p.npz", **changes), SETUP, "hangman")


def test_foreign_and_missing_files_get_a_clear_error(tmp_path):
    (tmp_path / "text.npz").write_text("hello")
    np.savez(tmp_path / "arrays.npz", x=np.zeros(3))
    np.savez(tmp_path / "numbers.npz", metadata=np.zeros(3))
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as model:
        model.writestr("policy.pth", b"")
    messages = {"model.zip": "runs code.*allow.pickle", "absent.npz": "cannot read"}
    for name in ("text.npz", "arrays.npz", "numbers.npz", *messages):
        with pytest.raises(GuessGymError, match=messages.get(name, "not a guessgym policy")):
            load_policy(tmp_path / name, SETUP, "hangman")


def test_oversized_files_are_refused(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 2**20)
    np.savez_compressed(tmp_path / "packed.npz", metadata="{}", zeros=np.zeros(2**18))
    with pytest.raises(GuessGymError, match="unpacks to more than the limit of 1 MB"):
        load_policy(tmp_path / "packed.npz", SETUP, "hangman")
    with pytest.raises(GuessGymError, match="larger than the limit"):
        load_policy(rewritten(saved, tmp_path / "p.npz", x=np.zeros(2**18)), SETUP, "hangman")


def test_an_array_that_claims_to_be_huge_is_refused(tmp_path):
    header = io.BytesIO()
    fields = {"descr": "<f4", "fortran_order": False, "shape": (2**45,)}
    np.lib.format.write_array_header_1_0(header, fields)
    with zipfile.ZipFile(tmp_path / "p.npz", "w") as file:
        file.writestr("metadata.npy", header.getvalue())
    with pytest.raises(GuessGymError, match="damaged"):
        load_policy(tmp_path / "p.npz", SETUP, "hangman")


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_cut_or_changed_file_is_refused_or_plays_as_before(saved, where, cut):
    content = bytearray(saved.read_bytes())
    place = int(where * len(content))
    content[place] ^= 0xFF
    damaged = saved.with_name("damaged.npz")
    damaged.write_bytes(content[:place] if cut else content)
    try:
        weights = archive.read_policy(damaged).weights
        load_policy(damaged, SETUP, "hangman")
    except GuessGymError:
        return
    assert not cut
    np.testing.assert_equal(weights, archive.read_policy(saved).weights)


def test_a_stored_file_of_version_3_plays_the_same_games():
    path = Path(__file__).with_name("stored") / "v3/counts.npz"
    assert archive.read_policy(path).metadata.chosen_against == ["greedy"]
    result = guessgym.evaluate(path, "guess-who", board="random:seed=1")
    assert result.win_rate == pytest.approx(758 / 1152)
