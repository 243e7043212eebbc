"""The games that a training learns from, and those that it is judged on."""

import itertools
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from ...envs.core.players import Player, play_out
from ...envs.core.spec import find_game
from ...envs.errors import whole_number
from ...envs.guess_who.setup import GuessWhoSetup
from ...envs.hangman.setup import HangmanSetup
from ...envs.hangman.word_sources import load_words
from ...envs.hangman.words import WordList, hold_out
from ...games import HANGMAN
from ..policies.network import AnySetup
from .config import SELF, TrainConfig

Arguments = dict[str, Any]

_MOST_DEFAULT_VALIDATION_WORDS = 1000


class Arena:
    def __init__(self, config: TrainConfig) -> None:
        self._config = config
        game = find_game(config.game)
        game.part("engine").check_names(
            config.env
        )  # make_vec would take num_envs and the like as its own.
        self._env_id = game.env_id
        self._arguments = dict(config.env)
        if "binary-search" in config.opponents:
            self._arguments["name_questions"] = True
        self.setup: AnySetup = self._make(1, self._arguments).setup
        """As the config states it, with the validation words still among the training words."""
        self._held_out: WordList | None = None
        self._judging = self._arguments
        if isinstance(self.setup, HangmanSetup):
            self._hold_out_words(self.setup)
        # Opponents are built once, since some of them first solve the game.
        self._opponents: list[tuple[Arguments, float]] = [
            ({"opponent": self._make(1, self._arguments | {"opponent": name}).opponent}, share)
            for name, share in config.opponents.items()
            if name != SELF
        ]
        self._judges = [
            (self._make(self._validation_games(), self._judging | opponent), share)
            for opponent, share in self._opponents or [({}, 1.0)]
        ]

    def batches(self, count: int, copies: Sequence[Player] = ()) -> list[Any]:
        """`count` games in a batch an opponent. Earlier `copies` split the share of "self"."""
        own_share = self._config.opponents.get(SELF, 0)
        selves = [({"opponent": copy}, own_share / len(copies)) for copy in copies]
        opponents, shares = zip(*(self._opponents + selves or [({}, 1.0)]), strict=True)
        ends = np.round(np.cumsum(shares) / sum(shares) * count).astype(int)
        return [
            self._make(int(size), self._arguments | opponent)
            for opponent, size in zip(opponents, np.diff(ends, prepend=0), strict=True)
            if size
        ]

    def validate(self, policy: Player) -> dict[str, float]:
        """Means over the same games every time, each opponent weighted by its share."""
        figures: dict[str, float] = {}
        total = sum(share for _, share in self._judges)
        for env, share in self._judges:
            env.reset(seed=0, options=self._every_deal())
            rewards = play_out(policy, env.engine)
            # In a race only winning counts.
            scores = {} if env.engine.opponent else {env.engine.game.score: env.engine.scores()}
            counts = {f"mean_{name}": values for name, values in scores.items()}
            for name, values in {
                "mean_reward": rewards,
                "win_rate": env.engine.won,
                **counts,
            }.items():
                figures[name] = figures.get(name, 0.0) + float(values.mean()) * share / total
        return figures

    def _make(self, count: int, arguments: Arguments) -> Any:
        return gym.make_vec(self._env_id, count, "vector_entry_point", **arguments)

    def _hold_out_words(self, setup: HangmanSetup) -> None:
        size = self._config.validation.words
        if size is None:
            # A cheater's answers depend on its whole list, which the guesser is meant to know.
            fair = self._config.game == HANGMAN.name
            size = fair * min(len(setup.pool) // 10, _MOST_DEFAULT_VALIDATION_WORDS)
        if not whole_number("validation.words", size, 0, len(setup.pool) - 1):
            return
        rest, self._held_out = hold_out(setup.pool, "validation", size)
        hard_words = self._arguments.pop("hard_words", None)
        hard_rate = self._arguments.pop("hard_rate", 0.0)
        whole_list = self._arguments | {"split": "all", "test_size": 0, "length": None}
        self._arguments = whole_list | {"words": rest}
        self._judging = whole_list | {"words": self._held_out}
        hard = [] if hard_words is None else load_words(hard_words).words
        if kept := [word for word in hard if word in rest.rows]:
            self._arguments |= {"hard_words": kept, "hard_rate": hard_rate}

    def _validation_games(self) -> int:
        every_deal = self._every_deal()
        return len(next(iter(every_deal.values()))) if every_deal else self._config.validation.games

    def _every_deal(self) -> dict[str, list[Any]]:
        """Reset options for each possible game once; none where a sample has to do."""
        setup, most = self.setup, self._config.validation.games
        if self._held_out is not None:
            return {"word": list(self._held_out.words)}
        if isinstance(setup, HangmanSetup) and len(setup.pool) <= most:
            return {"word": list(setup.pool.words)}
        if isinstance(setup, GuessWhoSetup) and 2 * len(setup.board) ** 2 <= most:
            pairs = list(itertools.product(setup.board.names, repeat=2))
            return {
                "secrets": pairs * 2,
                "first": ["agent"] * len(pairs) + ["opponent"] * len(pairs),
            }
        return {}
