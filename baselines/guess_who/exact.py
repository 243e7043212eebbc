"""Exact figures: the game's value, win chances, mean questions and ceilings.

A player is given by a baseline's name or as an object with `predict`, which must be deterministic
or play by its `probabilities`. `first` is "agent", "opponent", or None for a fair coin.
"""

from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import Any, cast

import numpy as np

from ...envs.arrays import Floats
from ...envs.core.players import Actor, Chance, Player, bare, chance_of
from ...envs.errors import GuessGymError, one_of
from ...envs.guess_who.rules import AGENT, OPPONENT, SEATS
from ...envs.guess_who.setup import GuessWhoLayout, GuessWhoSetup
from ..agent import Agent
from .best_response import NOT_AN_OPPONENT, BestResponse
from .equilibrium import EQUILIBRIA, Equilibrium
from .opponents import as_naive, player_on, predictable_kind
from .optimal import Optimal
from .simple import BinarySearch, Greedy, GreedyStatic, Naive
from .solvers.counting import most_wins_by_counts
from .solvers.deadlines import Forecasts, plan
from .solvers.limits import BoardTooHardError, check_characters, once_a_process, solving_for
from .solvers.matches import dealt, every_deal, play_out
from .solvers.naive_odds import questions_needed
from .solvers.race import solved_race
from .solvers.replies import PureReplies, replies_to
from .solvers.versus_naive import beats_naive
from .strategy import baseline_kind

AGENTS: dict[str, type[Agent[Any]]] = {
    "naive": Naive,
    "greedy": Greedy,
    "greedy-static": GreedyStatic,
    "optimal": Optimal,
    "binary-search": BinarySearch,
    "equilibrium": Equilibrium,
    "best-response": BestResponse,
}
"""The baselines by name."""
BOARDS_AGENTS = {k: v for k, v in AGENTS.items() if v not in (GreedyStatic, BinarySearch)}
"""Those that also play where each game has a board of its own."""

# These look neither at the opponent nor at their own character.
_OBLIVIOUS = (Naive, Greedy, GreedyStatic, Optimal, BinarySearch)
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Ceiling:
    """`best_known` is a win chance that a player attains, and no player exceeds `upper_bound`."""

    best_known: float
    upper_bound: float

    @property
    def exact(self) -> bool:
        """Whether the two meet, so that the best is proven."""
        return self.upper_bound - self.best_known < _TOLERANCE


def game_value(setup: GuessWhoSetup) -> float:
    """The first mover's chance of winning when both play `equilibrium`."""
    with solving_for("equilibrium"):
        race = solved_race(setup)
    return int(race.wins[race.rows[-1], -1]) / len(setup.board) ** 2


def mean_questions(setup: GuessWhoSetup, player: Player | str) -> float:
    """The questions that `player` asks in solitaire, averaged over all secrets."""
    player = _player(setup, player, None)
    with solving_for("exact mean questions"):
        if _is_oblivious(setup, player):
            chances = _questions_needed(setup, player)
            return float(chances @ np.arange(len(chances)))
        check_characters(setup.board)
        alone = [(AGENT, Actor(player, setup, "agent"))]
        return float(play_out(every_deal(setup), alone).questions.mean())


def win_chance(
    setup: GuessWhoSetup, player: Player | str, opponent: Player | str, first: str | None = None
) -> float:
    """The chance that `player` beats `opponent`. The name "best-response" answers `opponent`."""
    my_turns, opponent = _my_turns(first), _opponent(setup, opponent)
    player = _player(setup, player, opponent)
    with solving_for("an exact win chance"):
        return fmean(_win_chance(setup, player, opponent, my_turn) for my_turn in my_turns)


def ceiling(
    setup: GuessWhoSetup,
    opponent: Player | str,
    first: str | None = None,
    *,
    own_character: bool = True,
) -> Ceiling:
    """The most wins possible against `opponent`, with or without using one's own character."""
    my_turns, opponent = _my_turns(first), _opponent(setup, opponent)
    if not own_character:
        most = fmean(_most_wins_when_blind(setup, opponent, my_turn) for my_turn in my_turns)
        return Ceiling(most, most)
    best = BestResponse(setup, opponent)
    if kind := predictable_kind(setup, opponent):
        replies = replies_to(setup, kind)
        most = fmean(map(replies.chance, my_turns)) if replies.exact else 1.0
        return Ceiling(win_chance(setup, best, opponent, first), most)
    if not _is_oblivious(setup, opponent):
        return Ceiling(win_chance(setup, best, opponent, first), 1.0)
    try:
        attained = win_chance(setup, best, opponent, first)
    except BoardTooHardError:  # Too many games against naive, unless I do not watch it.
        attained = win_chance(setup, BestResponse(setup, None), opponent, first)
    foreseen = fmean(_with_foresight(setup, opponent, my_turn) for my_turn in my_turns)
    return Ceiling(attained, max(foreseen, attained))


def proven_most_wins(board: GuessWhoSetup, player: Any, setup: GuessWhoLayout) -> float | None:
    """Of any opponent against a player of `setup` on this board; None where that is not proven."""
    seen_into = chance_of(player) is not Chance.HIDDEN
    counts = seen_into and getattr(bare(player), "sees_only_counts", False)
    player = as_naive(board, player_on(board, player, setup))
    with suppress(BoardTooHardError):
        if kind := predictable_kind(board, player):
            replies = replies_to(board, kind)
            return fmean(map(replies.chance, _my_turns(None))) if replies.exact else None
        if counts:
            return most_wins_by_counts(board, Actor(player, board, "opponent"))
        if baseline_kind(board, player, _OBLIVIOUS):
            found = ceiling(board, player)
            return found.best_known if found.exact else None
    return None


def _most_wins_when_blind(setup: GuessWhoSetup, opponent: Player, my_turn: bool) -> float:
    kind = predictable_kind(setup, opponent)
    if kind is None:
        raise GuessGymError(
            "own_character=False needs greedy, optimal, binary-search or equilibrium as opponent"
        )
    if kind in EQUILIBRIA:
        return _perfect_play(setup, my_turn)
    return cast(PureReplies, replies_to(setup, kind)).chance(my_turn, own_character=False)


def _perfect_play(setup: GuessWhoSetup, my_turn: bool) -> float:
    """However either side mixes the race's best moves, each wins the race's value."""
    return game_value(setup) if my_turn else 1 - game_value(setup)


def _my_turns(first: str | None) -> list[bool]:
    return [True, False] if first is None else [one_of("first mover", first, SEATS) == "agent"]


def _player(setup: GuessWhoSetup, player: Player | str, opponent: Player | None) -> Player:
    if not isinstance(player, str):
        return player
    kind = AGENTS[one_of("guess-who baseline", player, AGENTS)]
    return BestResponse(setup, opponent) if kind is BestResponse else kind(setup)


def _opponent(setup: GuessWhoSetup, opponent: Player | str) -> Player:
    if isinstance(opponent, str) and AGENTS.get(opponent) is BestResponse:
        raise GuessGymError(NOT_AN_OPPONENT)
    return _player(setup, opponent, None)


def _is_oblivious(setup: GuessWhoSetup, player: Player) -> bool:
    alone = type(player) is BestResponse and player.setup == setup and player.opponent is None
    return alone or baseline_kind(setup, player, _OBLIVIOUS) is not None


def _questions_needed(setup: GuessWhoSetup, player: Player) -> Floats:
    """For each k, the chance that it narrows down to the secret with its kth question."""
    if isinstance(player, Naive):
        chances = questions_needed(setup.trait_board)
    else:
        secrets, alone = np.arange(len(setup.board)), [(AGENT, Actor(player, setup, "agent"))]
        questions = play_out(dealt(setup, secrets, secrets), alone).questions
        chances = np.bincount(questions.astype(np.int64)) / len(secrets)
    return np.pad(chances, (0, setup.question_count + 1 - len(chances)))


def _win_chance(setup: GuessWhoSetup, player: Player, opponent: Player, my_turn: bool) -> float:
    if _is_oblivious(setup, player) and _is_oblivious(setup, opponent):
        mine, theirs = _questions_needed(setup, player), _questions_needed(setup, opponent)
        return float(theirs @ (mine.cumsum() - mine * (not my_turn)))
    if baseline_kind(setup, player, EQUILIBRIA) and baseline_kind(setup, opponent, EQUILIBRIA):
        return _perfect_play(setup, my_turn)
    check_characters(setup.board)
    if baseline_kind(setup, opponent, [Naive]):
        return _beats_naive(setup, player, my_turn)
    if baseline_kind(setup, player, [Naive]):  # It always finishes, so no game is drawn.
        return 1 - _beats_naive(setup, opponent, not my_turn)
    order = [(AGENT, Actor(player, setup, "agent")), (OPPONENT, Actor(opponent, setup, "opponent"))]
    return float(play_out(every_deal(setup), order if my_turn else order[::-1]).wins.mean())


def _beats_naive(setup: GuessWhoSetup, player: Player, my_turn: bool) -> float:
    if baseline_kind(setup, player, [Equilibrium]):
        return _baseline_beats_naive(setup, True, my_turn)
    answered = player.opponent if type(player) is BestResponse and player.setup == setup else None
    if baseline_kind(setup, answered, [Naive]):
        return _baseline_beats_naive(setup, False, my_turn)
    return beats_naive(setup, Actor(player, setup, "agent"), my_turn, ours=False, blind=False)


@once_a_process
def _baseline_beats_naive(setup: GuessWhoSetup, blind: bool, my_turn: bool) -> float:
    player = Equilibrium(setup) if blind else BestResponse(setup, Naive(setup))
    return beats_naive(setup, Actor(player, setup, "agent"), my_turn, ours=True, blind=blind)


def _with_foresight(setup: GuessWhoSetup, player: Player, my_turn: bool) -> float:
    """The most wins for a player who is told beforehand how many turns the opponent will take."""
    size, chances = len(setup.board), _questions_needed(setup, player)
    my_turns = np.arange(len(chances)) + setup.official - (not my_turn)
    alive = (np.arange(size + 1) < my_turns[:, None]).astype(np.float64)
    never = np.zeros_like(alive)
    forecasts = Forecasts(alive, never, never, np.arange(len(chances)))
    return float(chances @ plan(setup, np.ones((len(chances), size), np.int8), forecasts)[1])
