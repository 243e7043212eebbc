"""A user's own player is scored rightly, whatever it remembers, reads or was wrapped in."""

import json
import warnings
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from experiment_files import WORDS, read_rows
from hypothesis import given, settings
from hypothesis import strategies as st

import guessgym
from guessgym import GuessGymError, GuessGymWarning, evaluate
from guessgym.baselines.guess_who import win_chance
from guessgym.envs.guess_who.setup import guess_who_setup
from guessgym.envs.wrappers import DictObservation, OneHotObservation

SMALL = {"words": WORDS, "split": "all", "lives": None}


def by_hand(env, choose, cases):
    """The scores of a plain loop, with `choose(observation, turn)`."""
    scores = []
    for word in cases:
        (observation, _), turn, over = env.reset(options={"word": word}), 0, False
        while not over:
            observation, _, over, _, info = env.step(choose(observation, turn))
            turn += 1
        scores.append(info["mistakes"])
    return scores


class Counting:
    """Takes the actions in order, which it can only do by remembering the last."""

    def predict(self, observations, state=None, episode_start=None):
        assert (state is None) == bool(episode_start.all())
        turns = np.zeros(len(observations), int) if state is None else state["turns"] + 1
        return turns, {"turns": turns}


class Alphabetical:
    def predict(self, observations, action_masks):
        return action_masks.argmax(axis=1), None


def test_any_state_is_kept_game_by_game_for_agent_and_opponent():
    for game, arguments in (("hangman", SMALL), ("guess-who", {"episodes": 60})):
        ours, plain = (evaluate(p, game, **arguments) for p in (Counting(), Alphabetical()))
        assert ours.per_episode.scores.tolist() == plain.per_episode.scores.tolist()
    envs = [gym.make_vec("guessgym/GuessWho-v0", 8, opponent=p()) for p in (Counting, Alphabetical)]
    assert np.array_equal(*(env.reset(seed=0)[0] for env in envs))
    for turn in range(40):  # Long enough for each game to start again.
        assert np.array_equal(*(env.step(np.arange(8) + turn % 13)[0] for env in envs))


def test_a_solver_refuses_a_player_that_remembers():
    with pytest.raises(GuessGymError, match="remembers earlier turns"):
        win_chance(guess_who_setup(), Counting(), "greedy")
    with pytest.raises(GuessGymError, match="remembers earlier turns"):
        evaluate("best-response", "guess-who", opponent=Counting())


def test_a_recurrent_model_scores_as_in_its_own_library(tmp_path):
    from sb3_contrib import RecurrentPPO
    from stable_baselines3.common.evaluation import evaluate_policy

    class InTurn(gym.Wrapper):
        words = iter(sorted(sorted(WORDS), key=len) * 2)

        def reset(self, **unused):
            return self.env.reset(options={"word": next(self.words)})

    env = OneHotObservation(gym.make("guessgym/Hangman-v0", **SMALL))
    model = RecurrentPPO("MlpLstmPolicy", env, seed=0, policy_kwargs={"lstm_hidden_size": 16})
    model.policy.lstm_actor.weight_hh_l0.data *= 30  # So that the memory decides the moves.
    theirs, _ = evaluate_policy(
        model, InTurn(env), len(WORDS), return_episode_rewards=True, warn=False
    )
    model.save(tmp_path / "model.zip")
    for agent in (model, tmp_path / "model.zip"):
        assert (
            evaluate(
                agent, "hangman", allow_pickle=True, wrappers=[OneHotObservation], **SMALL
            ).per_episode.returns.tolist()
            == theirs
        )
    forgetful = by_hand(
        env, lambda seen, _: model.predict(seen, deterministic=True)[0], env.unwrapped.words
    )
    assert forgetful != [-reward for reward in theirs]


class Linear:
    """Its moves depend on every number that it is shown."""

    def __init__(self, space):
        self.observation_space = space
        self._weights = np.random.default_rng(0).normal(size=(gym.spaces.flatdim(space), 26))

    def move(self, observation):
        return int(
            (gym.spaces.flatten(self.observation_space, observation) @ self._weights).argmax()
        )

    def predict(self, batch):
        count = len(batch["action_mask"] if isinstance(batch, dict) else batch)
        rows = gym.vector.utils.iterate(
            gym.vector.utils.batch_space(self.observation_space, count), batch
        )
        return np.array([self.move(row) for row in rows]), None


def frozen(env):
    env = gym.wrappers.NormalizeObservation(env)
    env.obs_rms.mean, env.update_running_mean = np.arange(975) / 975, False
    return env


@pytest.mark.parametrize(
    "wrappers",
    [
        [OneHotObservation, DictObservation],
        [OneHotObservation, frozen],
        [OneHotObservation, lambda env: gym.wrappers.FrameStackObservation(env, 3)],
    ],
)
def test_a_policy_sees_what_its_wrappers_would_show(wrappers):
    env = gym.make("guessgym/Hangman-v0", **SMALL)
    for wrapper in wrappers:
        env = wrapper(env)
    policy = Linear(env.observation_space)
    played = evaluate(policy, "hangman", wrappers=wrappers, **SMALL).per_episode
    assert played.scores.tolist() == by_hand(env, lambda seen, _: policy.move(seen), played.cases)
    with pytest.raises(GuessGymError, match="give the wrappers"):
        evaluate(policy, "hangman", **SMALL)


class Reports(gym.Wrapper):
    """Adds what only the real environment can tell: the last reward, the info and the turn."""

    def __init__(self, env):
        super().__init__(gym.wrappers.FlattenObservation(env))
        size = self.env.observation_space.shape[0] + 3
        self.observation_space = gym.spaces.Box(-1e4, 1e4, (size,), np.float64)

    def reset(self, **keywords):
        observation, info = self.env.reset(**keywords)
        self.turn = 0
        return np.append(observation, [0, len(info), self.turn]).astype(float), info

    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        self.turn += 1
        extra = [40 * reward, len(info), self.turn]
        return np.append(observation, extra).astype(float), reward, terminated, truncated, info


class Projection:
    """Its moves depend on every number that it is shown, and on the masks if it is careful."""

    def __init__(self, seed, careful):
        self._seed, self._careful = seed, careful

    def predict(self, batch, action_masks):
        rows = np.reshape(batch, (len(batch), -1))
        shape = rows.shape[1], action_masks.shape[1]
        scores = rows @ np.random.default_rng(self._seed).integers(-99, 99, shape)
        return np.where(action_masks | (not self._careful), scores, -np.inf).argmax(axis=1), None


ANY_WRAPPERS = [
    Reports,
    lambda env: gym.wrappers.FrameStackObservation(env, 2),
    lambda env: gym.wrappers.TransformReward(env, lambda reward: 2 * reward + 1),
    lambda env: gym.wrappers.TimeLimit(env, 7),
    gym.wrappers.RecordEpisodeStatistics,
]
ANY_GAMES = [
    ("guessgym/Hangman-v0", SMALL),
    ("guessgym/AdversarialHangman-v0", SMALL),
    ("guessgym/GuessWho-v0", {"opponent": "naive"}),
]


@pytest.mark.filterwarnings("ignore::guessgym.GuessGymWarning")
@settings(max_examples=30)
@given(
    st.lists(st.sampled_from(ANY_WRAPPERS), max_size=3, unique=True),
    st.sampled_from(ANY_GAMES),
    st.builds(Projection, st.integers(0, 99), st.booleans()),
)
def test_evaluate_equals_a_plain_loop_for_any_wrappers_and_player(wrappers, game, player):
    env_id, arguments = game
    result = evaluate(player, env_id, episodes=3, wrappers=wrappers, **arguments)
    env, rewards = gym.make(env_id, **arguments), []
    env = gym.wrappers.TransformReward(env, lambda reward: rewards.append(reward) or reward)
    for wrapper in wrappers:
        env = wrapper(env)
    first, plain, masked = int(np.random.SeedSequence(0).generate_state(1, np.uint64)[0]), [], 0
    for episode in range(3):
        (observation, _), over = env.reset(seed=first + episode), False
        rewards.clear()
        while not over:
            mask = env.get_wrapper_attr("action_masks")()
            action = player.predict(observation[None], mask[None])[0][0]
            masked += mask.any() and not mask[action]
            observation, _, terminated, truncated, _ = env.step(action)
            over = terminated or truncated
        engine = env.unwrapped.engine
        plain.append((engine.won[0], engine.scores()[0], sum(rewards)))
    assert list(zip(*result.per_episode[1:], strict=True)) == plain
    assert result.masked_moves == masked


def test_wrappers_change_nothing_for_a_random_agent_in_a_random_game():
    plain, wrapped = (
        evaluate("naive", "guess-who", opponent="naive", episodes=40, wrappers=wrappers)
        for wrappers in ([], [Reports])
    )
    assert all(map(np.array_equal, plain.per_episode, wrapped.per_episode))


def test_a_player_that_repeats_itself_is_told_so(cli, project):
    (project / "stuck.py").write_text(
        "class A:\n    def predict(self, seen):\n        return [25] * len(seen), None"
    )
    settings = "--set", "words=project/words.txt", "--set", "split=all", "--set", "lives=none"
    done = cli("eval", "hangman", "project/stuck.py:A", *settings, "--allow-code", "--json")
    assert json.loads(done.out)[0]["masked_moves"] == 25 * len(WORDS)
    assert "moves were masked" in done.err
    assert evaluate("bigram", "hangman", **SMALL).masked_moves == 0


def test_statistics_saved_by_vec_normalize_are_applied_and_missed(tmp_path):
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

    env = OneHotObservation(gym.make("guessgym/Hangman-v0", **SMALL))
    vector = VecNormalize(DummyVecEnv([lambda: env]))
    model = PPO("MlpPolicy", vector, n_steps=32, batch_size=32, n_epochs=1, seed=0).learn(32)
    vector.save(tmp_path / "stats.pkl")
    wrappers = ["OneHotObservation", tmp_path / "stats.pkl"]
    played = evaluate(model, "hangman", wrappers=wrappers, allow_code=True, **SMALL).per_episode
    expected = by_hand(
        env,
        lambda seen, _: model.predict(vector.normalize_obs(seen), deterministic=True)[0],
        played.cases,
    )
    assert played.scores.tolist() == expected
    with pytest.raises(GuessGymError, match="under VecNormalize"):
        evaluate(model, "hangman", wrappers=wrappers[:1], **SMALL)
    with pytest.raises(GuessGymError, match="allow-code"):
        evaluate(model, "hangman", wrappers=wrappers, **SMALL)


@pytest.mark.parametrize(
    ("wrapper", "message"),
    [
        (gym.wrappers.NormalizeObservation, "update_running_mean"),
        (
            lambda env: gym.wrappers.TransformAction(env, lambda a: a + 1, None),
            "changes the actions",
        ),
        (lambda env: gym.wrappers.StickyAction(env, 0.9), "changes the actions"),
        (gym.wrappers.vector.FlattenObservation, "wraps one game"),
        ("OneHot", "unknown wrapper"),
    ],
)
def test_a_wrapper_that_would_mislead_is_refused(wrapper, message):
    with pytest.raises(GuessGymError, match=message):
        evaluate(Alphabetical(), "hangman", wrappers=[wrapper], **SMALL)


def test_a_separate_test_list_is_never_learned_from():
    lists = {"words": ["cat", "dog"], "test_words": ["fox", "yak"]}
    for split in ("train", "all", "test"):
        env = gym.make("guessgym/Hangman-v0", split=split, **lists).unwrapped
        assert env.setup.known.words == ("cat", "dog")
        assert env.words == (("fox", "yak") if split == "test" else ("cat", "dog"))
    result = evaluate("candidates", "hangman", **lists)
    assert (result.per_episode.cases, result.win_rate, result.seen_test_words) == (
        ["fox", "yak"],
        0,
        0,
    )
    assert {entry.word for entry in guessgym.hardest("candidates", **lists)} == {"fox", "yak"}
    with pytest.warns(GuessGymWarning, match="1 of the? ?(se)? 2 test"):
        assert (
            evaluate(
                "candidates", "hangman", words=["cat", "dog"], test_words=["dog", "bär"]
            ).seen_test_words
            == 1
        )
    with pytest.raises(GuessGymError, match="no test_size or split_seed"):
        evaluate("candidates", "hangman", split_seed=1, **lists)


def test_make_agent_warns_of_seen_test_words():
    with pytest.warns(GuessGymWarning, match="pretrained trained on"):
        guessgym.make_agent(
            "pretrained", gym.make("guessgym/Hangman-v0", split="test", split_seed=1)
        )


def test_an_alphabet_skips_the_words_that_have_other_letters():
    arguments = {"words": ["café", "tea", "milk"], "split": "all"}
    with pytest.warns(GuessGymWarning, match="skipped 1 .*café"):
        result = evaluate(
            "pretrained", "hangman", alphabet="QWERTYUIOPASDFGHJKLZXCVBNM", **arguments
        )
    assert result.per_episode.cases == ["tea", "milk"]
    for alphabet, message in (("a-z", "written out"), ("xyz", "no word is spelt")):
        with pytest.raises(GuessGymError, match=message):
            evaluate("random", "hangman", alphabet=alphabet, **arguments)


def test_only_a_near_miss_of_a_reset_option_gets_a_warning():
    for env in (gym.make("guessgym/Hangman-v0"), gym.make_vec("guessgym/Hangman-v0", 2)):
        with pytest.warns(GuessGymWarning, match="'words' .did you mean 'word'"):
            env.reset(options={"words": "jazz"})
        with warnings.catch_warnings(action="error", category=GuessGymWarning):
            env.reset(options={"options": 1, "word": "jazz"})


AGENT = """
from pathlib import Path
import numpy as np
from helper import in_order

class Named:
    def __init__(self, setup, weights):
        self.scores = in_order(setup, Path(weights).read_text())

    def predict(self, observations, action_masks):
        return np.where(action_masks, self.scores, -1).argmax(axis=1), None

class Beside(Named):
    def __init__(self, setup):
        super().__init__(setup, Path(__file__).with_name("order0.txt"))

class Seeded(Named):
    def __init__(self, setup, seed):
        super().__init__(setup, f"project/order{seed % 3}.txt")

class Late(Named):
    def __init__(self, setup):
        self.setup = setup

    def predict(self, observations, action_masks):
        self.scores = in_order(self.setup, Path("project/order0.txt").read_text())
        return super().predict(observations, action_masks)

class Drawn(Named):
    def __init__(self, setup, seed):
        self.scores = np.random.default_rng(seed).random(26)

class Miss:
    def answer(self, letter, families):
        return min(families)
"""
HELPER = "def in_order(setup, order):\n    return [1 + order[::-1].find(c) for c in setup.alphabet]"
ORDERS = "aestbo", "zqxaestbo", "zqxjkvwaestbo"


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Beside the working folder, so that a path has to be resolved from the config."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "agent.py").write_text(AGENT)
    (folder / "helper.py").write_text(HELPER)
    (folder / "words.txt").write_text("\n".join(WORDS))
    for index, order in enumerate(ORDERS):
        (folder / f"order{index}.txt").write_text(order)
    return folder


def run(project, agent, study="", **options):
    (project / "c.toml").write_text(f"""
        agents.mine = {{ {agent} }}
        [[study]]
        name = "s"
        game = "hangman"
        agents = ["mine"]
        reference = "unigram"
        env = {{ words = "words.txt", split = "all", lives = "none" }}
        {study}
    """)
    return guessgym.run_experiment(project / "c.toml", "out", allow_code=True, **options).results[0]


@pytest.mark.parametrize("changed", ["order0.txt", "helper.py"])
@pytest.mark.parametrize(
    "agent",
    [
        'code = "agent.py:Named", options = { weights = "order0.txt" }',
        'code = "agent.py:Beside"',
        'code = "agent.py:Seeded", seeds = [0]',
        'code = "agent.py:Late", files = ["order0.txt"]',
    ],
)
def test_a_change_to_any_file_that_code_uses_is_noticed(project, agent, changed):
    assert run(project, agent) == run(project, agent)
    (project / changed).write_text((project / changed).read_text() + " ")
    with pytest.raises(GuessGymError, match=f"data differs: file {changed}"):
        run(project, agent)


@pytest.mark.parametrize(
    "agent",
    [
        'code = "agent.py:Seeded", seeds = [0, 1, 2]',
        'code = "agent.py:Named", weights = ["order0.txt", "order1.txt", "order2.txt"]',
    ],
)
def test_seeds_or_weights_travel_and_get_an_interval_over_them(project, agent):
    def remove_the_files(*unused):
        for path in project.iterdir():
            path.unlink()

    row = run(project, agent, progress=remove_the_files)
    assert row["policies"] == 3
    # The three differ by 0, 3 and 7 mistakes, and t(2) * sd / sqrt(3) is 8.72.
    assert row["mean_mistakes_high"] - row["mean_mistakes"] == pytest.approx(8.72, abs=0.1)


def test_a_studys_seeds_that_make_the_player_count_as_training_seeds(project):
    row = run(project, 'code = "agent.py:Drawn"', "seeds = [0, 1, 2]")
    games = [game for game in read_rows(Path("out/episodes.csv")) if game["agent"] == "mine"]
    means = [np.mean([int(g["mistakes"]) for g in games if g["seed"] == seed]) for seed in "012"]
    over_seeds = 4.303 * np.std(means, ddof=1) / 3**0.5
    assert over_seeds < row["mean_mistakes"] - row["mean_mistakes_low"] < 1.5 * over_seeds


def test_code_is_an_agent_or_a_host_on_the_command_line_only_with_consent(project, cli):
    assert "agent.py:NAME" in cli("eval", "hangman", "project/agent.py").err
    words = "--set", "words=project/words.txt", "--json"
    for arguments in (
        ("hangman", "project/agent.py:Beside"),
        ("adversarial-hangman", "unigram", "--set", "adversary=project/agent.py:Miss"),
    ):
        assert "--allow-code" in cli("eval", *arguments, *words).err
        assert cli("eval", *arguments, *words, "--allow-code").status == 0


def test_a_dictionary_is_a_config_and_a_host_may_be_code(project):
    env = {"words": "project/words.txt", "adversary": "project/agent.py:Miss"}
    study = {"name": "s", "game": "adversarial-hangman", "agents": ["unigram"], "env": env}
    config = {"study": [study | {"reference": "unigram"}]}
    [row] = guessgym.run_experiment(config, "out", allow_code=True).results
    direct = evaluate("unigram", "adversarial-hangman", allow_code=True, **env)
    assert row["mean_mistakes"] == pytest.approx(direct.mean_mistakes)


def test_a_sweep_plays_the_setting_that_did_best_in_validation(tmp_path):
    training = {"game": "guess-who", "env": {"opponent": "none"}, "network": {"width": 16}}
    training["warm_start"] = {"steps": 2048, "rounds": 1, "batch_size": 64}
    agent = {"train": training, "seeds": [0, 1], "grid": {"warm_start.learning_rate": [1e-7, 0.02]}}
    study = {"name": "s", "game": "guess-who", "agents": ["mine"], "env": {"opponent": "none"}}
    done = guessgym.run_experiment({"agents": {"mine": agent}, "study": [study]}, tmp_path)
    idle, best = read_rows(tmp_path / "sweeps.csv")
    assert (idle["chosen"], best["chosen"], done.results[0]["policies"]) == ("false", "true", 2)
    assert done.results[0]["mean_questions"] == pytest.approx(
        -float(best["validation_reward"]), abs=1e-3
    )
    agent["grid"] = {"env.split": ["test"]}
    with pytest.raises(GuessGymError, match="cannot be swept"):
        guessgym.run_experiment({"agents": {"mine": agent}, "study": [study]}, tmp_path / "other")
