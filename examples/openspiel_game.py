"""Guess Who as an OpenSpiel game, for its algorithms. They walk the whole tree, so keep it small.

Needs `pip install open_spiel`.
"""

from typing import Any

import numpy as np
import pyspiel
from numpy.typing import NDArray
from open_spiel.python.algorithms.best_response import BestResponsePolicy
from open_spiel.python.policy import Policy

import guessgym
from guessgym.baselines.guess_who import AGENTS
from guessgym.envs.guess_who.setup import GuessWhoSetup, guess_who_setup

GAME_TYPE = pyspiel.GameType(
    short_name="guess_who",
    long_name="Guess Who",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=False,
    provides_observation_tensor=False,
)


class GuessWho(pyspiel.Game):  # type: ignore[misc]
    """Player 0 moves first. `repeats` lets a player waste a turn on a masked question."""

    def __init__(self, setup: GuessWhoSetup, repeats: bool = False) -> None:
        info = pyspiel.GameInfo(
            num_distinct_actions=setup.action_count,
            max_chance_outcomes=setup.character_count,
            num_players=2,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=2 * setup.turn_limit,
        )
        super().__init__(GAME_TYPE, info, {})
        self.setup, self.repeats = setup, repeats

    def new_initial_state(self) -> "State":
        return State(self)

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "Observer":
        return Observer()


class State(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: GuessWho) -> None:
        super().__init__(game)
        self.setup, self.repeats = game.setup, game.repeats
        self.characters: tuple[int, ...] = ()
        self.moves: tuple[tuple[int, bool], ...] = ()  # Questions and answers, which both hear.
        self.winner: int | None = None

    def current_player(self) -> Any:
        if self.is_terminal():
            return pyspiel.PlayerId.TERMINAL
        return pyspiel.PlayerId.CHANCE if len(self.characters) < 2 else len(self.moves) % 2

    def chance_outcomes(self) -> list[tuple[int, float]]:
        count = self.setup.character_count
        return [(character, 1 / count) for character in range(count)]

    def _legal_actions(self, player: int) -> list[int]:
        asked = {} if self.repeats else dict(self.moves[player::2])
        return [action for action in range(self.setup.action_count) if action not in asked]

    def _apply_action(self, action: int) -> None:
        if self.is_chance_node():
            self.characters += (action,)
            return
        setup, player = self.setup, self.current_player()
        sought = self.characters[1 - player]
        if action >= setup.question_count:
            self.winner = player if action - setup.question_count == sought else 1 - player
            return
        self.moves += ((action, bool(setup.answers[action, sought])),)
        if not setup.official and self.standing(player).sum() == 1:
            self.winner = player

    def standing(self, player: int) -> NDArray[np.bool_]:
        standing = np.ones(self.setup.character_count, bool)
        for question, answer in self.moves[player::2]:
            standing &= self.setup.answers[question] == answer
        return standing

    def observation(self, player: int) -> NDArray[np.int8]:
        """As guessgym's environment would show it."""
        setup, seen = self.setup, np.zeros(self.setup.position_size, np.int8)
        setup.standing(seen)[:] = self.standing(player)
        setup.opponent_standing(seen)[:] = self.standing(1 - player)
        setup.own_character(seen)[self.characters[player]] = 1
        setup.asked(seen)[list(dict(self.moves[player::2]))] = 1
        return seen

    def is_terminal(self) -> bool:
        return self.winner is not None or len(self.moves) == 2 * self.setup.turn_limit

    def returns(self) -> list[float]:
        return {None: [0.0, 0.0], 0: [1.0, -1.0], 1: [-1.0, 1.0]}[self.winner]

    def __str__(self) -> str:
        return f"{self.characters} {self.moves} {self.winner}"


class Observer:
    """What a player knows: its own character, and every question and answer."""

    def __init__(self) -> None:
        self.tensor = np.zeros(0, np.float32)
        self.dict: dict[str, Any] = {}

    def set_from(self, state: State, player: int) -> None:
        """There is no tensor to fill."""

    def string_from(self, state: State, player: int) -> str:
        return f"{state.characters[player : player + 1]} {state.moves}"


class AgentPolicy(Policy):  # type: ignore[misc]
    """One of guessgym's agents, in either seat."""

    def __init__(self, game: GuessWho, agent: guessgym.Agent[Any]) -> None:
        super().__init__(game, [0, 1])
        self.agent = agent

    def action_probabilities(self, state: State, player_id: int | None = None) -> dict[int, float]:
        chances = self.agent.probabilities(state.observation(state.current_player()))
        return {action: chance for action, chance in enumerate(chances) if chance}


def worst_case(setup: GuessWhoSetup, agent: guessgym.Agent[Any]) -> float:
    """Its win rate against OpenSpiel's best response, with a random first mover."""
    game = GuessWho(setup, repeats=True)
    policy, start = AgentPolicy(game, agent), game.new_initial_state()
    rewards = [BestResponsePolicy(game, seat, policy).value(start) for seat in (0, 1)]
    return (1 - float(np.mean(rewards))) / 2


if __name__ == "__main__":
    board = "random:characters=6,traits=3"
    setup = guess_who_setup(board)
    for name in ("greedy", "equilibrium"):
        theirs = worst_case(setup, AGENTS[name](setup))
        ours = guessgym.review(name, "guess-who", board=board).worst_case
        print(f"{name}: a worst case of {theirs:.6f} by OpenSpiel, and {ours:.6f} by guessgym")
