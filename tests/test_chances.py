"""A player is asked in the way that it answers, and can be played by its chances."""

import json

import gymnasium as gym
import numpy as np
import pytest
from experiment_files import WORDS

import guessgym
from guessgym import GuessGymError, evaluate, make_agent
from guessgym.envs.core.players import Actor, Chance, chance_of, playing
from guessgym.envs.wrappers import DictObservation, OneHotObservation

pytestmark = pytest.mark.filterwarnings("ignore:.*moves were masked")

SMALL = {"words": WORDS, "split": "all", "lives": None}


def hangman():
    return gym.make("guessgym/Hangman-v0", **SMALL)


def scores(player, game="hangman", **arguments):
    arguments = SMALL | arguments if game == "hangman" else arguments
    return evaluate(player, game, **arguments).per_episode.scores.tolist()


class Backwards:
    def predict(self, observations, action_masks):
        return action_masks.cumsum(axis=1).argmax(axis=1), None


class Delegating(Backwards):
    def __init__(self, inner):
        self._inner = inner

    def __getattr__(self, name):
        return getattr(self._inner, name)


@pytest.mark.parametrize("deterministic", [None, False])
@pytest.mark.parametrize("name", ["unigram", "random"])
def test_a_players_own_predict_is_never_passed_over(name, deterministic):
    inner, patched = (make_agent(name, hangman()) for _ in range(2))
    overriding = type("Overriding", (Backwards, type(inner)), {})(inner.setup)
    patched.predict = Backwards().predict
    for player in (Delegating(inner), overriding, patched):
        assert scores(player, deterministic=deterministic) == scores(Backwards())


def test_nor_is_an_opponents_or_a_random_agents_own_choose():
    greedy = make_agent("greedy", gym.make("guessgym/GuessWho-v0"))
    overriding = type("Overriding", (Backwards, type(greedy)), {})(greedy.setup)
    patched = type(greedy)(greedy.setup)
    patched.predict = Backwards().predict
    expected = scores("greedy", "guess-who", opponent=Backwards())
    for opponent in (Delegating(greedy), overriding, patched):
        assert scores("greedy", "guess-who", opponent=opponent) == expected

    class Choosing(guessgym.RandomAgent):
        def choose(self, observations):
            return Backwards().predict(observations, self.setup.allowed(observations))[0]

    assert scores(Choosing(hangman().unwrapped.setup)) == scores(Backwards())


class Even(Backwards):
    def probabilities(self, observations, action_masks):
        return action_masks / action_masks.sum(axis=1, keepdims=True)


class MeantToBeEven(Even):
    sampled = True


def test_chances_are_played_from_the_games_streams_when_asked_for_or_meant():
    at_random = scores("random", seed=3)
    assert scores(Even(), seed=3) == scores(Backwards()) != at_random
    assert scores(Even(), seed=3, deterministic=False) == at_random
    assert scores(MeantToBeEven(), seed=3) == at_random != scores(MeantToBeEven(), seed=4)
    assert scores(MeantToBeEven(), seed=3, deterministic=True) == scores(Backwards())
    assert scores("random", seed=3, deterministic=True) == at_random
    assert scores("unigram", deterministic=False) == scores("unigram")


def test_an_opponent_samples_too():
    at_random = scores("greedy", "guess-who", opponent="random")
    assert scores("greedy", "guess-who", opponent=Even(), deterministic=False) == at_random
    assert scores("greedy", "guess-who", opponent=MeantToBeEven()) == at_random
    assert scores("greedy", "guess-who", opponent=Even()) != at_random


def test_the_commands_sample(cli, tmp_path):
    (tmp_path / "even.py").write_text(
        "class Even:\n"
        "    def predict(self, seen, action_masks):\n"
        "        return action_masks.argmax(axis=1), None\n"
        "    def probabilities(self, seen, action_masks):\n"
        "        return action_masks\n"
    )
    words = "--set", f"words={json.dumps(WORDS)}", "--allow-code", "--json"
    even = f"{tmp_path}/even.py:Even"
    ours, theirs = json.loads(cli("eval", "hangman", "random", even, *words, "--sample").out)
    assert ours["mean_mistakes"] == theirs["mean_mistakes"]
    ranked = [cli("hardest", agent, *words, "--sample").out for agent in ("random", even)]
    assert ranked[0] == ranked[1] != cli("hardest", even, *words).out


@pytest.mark.parametrize("name", ["random", "unigram", "equilibrium"])
def test_an_agents_probabilities_are_what_its_predict_draws_by(name):
    env = hangman()
    agent, (seen, _) = make_agent(name, env, seed=0), env.reset(seed=0)
    chances = agent.probabilities(seen)
    actions, _ = agent.predict(np.tile(seen, (4000, 1)), deterministic=False)
    assert np.bincount(actions, minlength=26) / 4000 == pytest.approx(chances, abs=0.03)
    assert agent.probabilities(np.stack([seen, seen])).shape == (2, 26)
    with pytest.raises(GuessGymError, match="outside the observation space"):
        agent.probabilities(seen + 99)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda chances: chances[:, :5], "of shape"),
        (np.log, "finite"),
        (lambda chances: chances - 0.5, "at least 0"),
        (np.zeros_like, "all 0"),
    ],
)
@pytest.mark.filterwarnings("ignore:divide by zero")
def test_numbers_that_are_no_chances_are_refused(change, message):
    class Wrong(MeantToBeEven):
        def probabilities(self, observations, action_masks):
            return change(super().probabilities(observations, action_masks))

    with pytest.raises(GuessGymError, match=f"agent's probabilities must be .*{message}"):
        scores(Wrong())


def sharpened(model):
    model.policy.action_net.weight.data *= 300
    return model


@pytest.mark.parametrize("algorithm", ["PPO", "MaskablePPO"])
def test_a_models_chances_are_those_that_its_library_draws_by(algorithm):
    import sb3_contrib
    import stable_baselines3

    env = gym.make("guessgym/GuessWho-v0")
    kind = getattr(stable_baselines3, algorithm, None) or getattr(sb3_contrib, algorithm)
    model, setup = sharpened(kind("MlpPolicy", env, seed=0)), env.unwrapped.setup
    env.reset(seed=0)
    seen = np.tile(env.step(3)[0], (4000, 1))
    masks = {"action_masks": setup.allowed(seen)} if algorithm == "MaskablePPO" else {}
    drawn = np.bincount(model.predict(seen, **masks)[0], minlength=setup.action_count) / 4000
    [chances] = Actor(playing(model, False), setup, "agent").chances(seen[:1])
    assert chances == pytest.approx(drawn, abs=0.025)
    assert (chances[3] == 0) == bool(masks)
    assert chance_of(model) is Chance.NONE
    sampled = [scores(model, "guess-who", episodes=50, deterministic=False) for _ in range(2)]
    assert sampled[0] == sampled[1] != scores(model, "guess-who", episodes=50)


def test_a_recurrent_model_keeps_its_memory_when_it_samples():
    from sb3_contrib import RecurrentPPO

    keywords = {"seed": 0, "policy_kwargs": {"lstm_hidden_size": 16}}
    model = RecurrentPPO("MlpLstmPolicy", OneHotObservation(hangman()), **keywords)
    model.policy.lstm_actor.weight_hh_l0.data *= 30  # So that the memory decides the moves.
    model.policy.action_net.weight.data *= 1e9  # So that every draw is the likeliest move.
    wrapped = {"wrappers": [OneHotObservation], "episodes": 12}
    assert scores(model, deterministic=False, **wrapped) == scores(model, **wrapped)


@pytest.mark.parametrize("algorithm", ["PPO", "DQN"])
@pytest.mark.parametrize("normalised", ["observations", "rewards", "nothing"])
def test_a_model_is_refused_without_the_statistics_that_it_needs(algorithm, normalised, tmp_path):
    import stable_baselines3
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

    vector = DummyVecEnv([lambda: OneHotObservation(hangman())])
    if normalised != "nothing":
        vector = VecNormalize(vector, norm_obs=normalised == "observations")
    sizes = (
        {"n_steps": 8, "batch_size": 8, "n_epochs": 1} if algorithm == "PPO" else {"buffer_size": 9}
    )
    model = getattr(stable_baselines3, algorithm)("MlpPolicy", vector, seed=0, **sizes).learn(8)
    model.save(tmp_path / "model.zip")
    few = {"episodes": 3, "allow_pickle": True}
    needed = [OneHotObservation, vector] if normalised == "observations" else [OneHotObservation]
    expected = scores(model, wrappers=needed, **few)
    assert scores(tmp_path / "model.zip", wrappers=needed, **few) == expected
    for agent in (model, tmp_path / "model.zip") if normalised == "observations" else ():
        with pytest.raises(GuessGymError, match=r"under VecNormalize; add .*\.pkl"):
            scores(agent, wrappers=needed[:1], **few)


@pytest.mark.parametrize("order", ["stack", "normalise, stack", "stack, normalise", "dict"])
def test_stacked_frames_are_those_of_the_vector_wrapper(order):
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

    wrappers = [OneHotObservation, DictObservation] if order == "dict" else [OneHotObservation]
    env = hangman()
    for wrapper in wrappers:
        env = wrapper(env)
    vector = DummyVecEnv([lambda: env])
    for step in order.split(", "):
        vector = (
            VecNormalize(vector, training=False)
            if step == "normalise"
            else VecFrameStack(vector, 3)
        )
        wrappers.append(vector)
    model = sharpened(PPO("MultiInputPolicy" if order == "dict" else "MlpPolicy", vector, seed=0))
    played = evaluate(model, "hangman", episodes=5, wrappers=wrappers, **SMALL)
    masked = 0
    for word, score in zip(*played.per_episode[::2], strict=True):
        vector.unwrapped.set_options({"word": word})
        seen, done, guesses = vector.reset(), [False], []
        while not done[0]:
            guesses.append(model.predict(seen, deterministic=True)[0])
            seen, _, done, [info] = vector.step(guesses[-1])
        assert info["mistakes"] == score
        masked += len(guesses) - len(np.unique(guesses))
    assert played.masked_moves == masked
