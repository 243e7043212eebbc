"""Where a player loses against best play, and what an opponent who knows it can force."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..agents.loading.consent import consenting
from ..agents.loading.game_files import load_game
from ..baselines.scoring import Scoring
from ..baselines.solver import WorstCase
from ..envs.arrays import Floats
from ..envs.core.players import Chance, chance_of
from ..envs.progress import searching
from .evaluation import Evaluation, Match, as_written, open_engine
from .intervals import Sample, mean
from .ledger import Blunder, Losses
from .worst_case import more_is_better, worst_case_of


@dataclass(frozen=True)
class Review:
    """What `review` finds. `guessgym review --json` has the same keys."""

    played: str
    """The game and its arguments, as a line."""
    conditions: dict[str, Any]
    """Those arguments by name."""
    episodes: int
    measure: str
    """The name of the figure in `result`, `worst_case` and `game_value`."""
    result: float
    result_margin: float | None
    """Half its 95% interval: 0 where chance has no part, and None where none can be given."""
    mean_regret: float
    inexact_share: float
    """Of the moves, whose regret comes from a search that was cut short."""
    masked_moves: int
    by_turn: dict[int, float]
    """Each turn's part of `mean_regret`."""
    grouped_by: str | None
    by_group: list[dict[str, Any]]
    """Each `group`, its `share` of the games, and its own `mean_regret`."""
    worst_moves: list[Blunder]
    worst_case: float | None
    """None where there is no opponent, or it cannot study this player."""
    worst_case_exact: bool
    worst_case_margin: float
    """Half the 95% interval of a worst case from sampled games, and otherwise 0."""
    game_value: tuple[float, float] | None
    """Bounds on the best worst case that any player has."""
    exploitability: float | None
    """By how much the worst case is at least worse than that."""


def review(
    agent: Any,
    env_id: str,
    *,
    episodes: int | None = None,
    seed: int = 0,
    allow_code: bool = False,
    wrappers: Sequence[Any] = (),
    deterministic: bool | None = None,
    **env_arguments: Any,
) -> Review:
    """Play as `evaluate` does, and judge every move against best play.

    Arguments that are left out default to a game with a known optimum: in Hangman, the whole list,
    with every word played out unless the reward is for winning.
    """
    with consenting(allow_code):
        game = load_game(env_id)
        arguments = game.part("scoring").for_review(env_arguments)
        engine = open_engine(game, arguments, deterministic)
        match = Match(
            agent, engine, episodes, seed, wrappers, regret=True, deterministic=deterministic
        )
    scoring = game.part("scoring")(engine)
    match.losses = Losses(scoring)
    with searching("games reviewed", shows_parts=True) as report:
        played = match.evaluate(report)
    worst = worst_case_of(match, scoring)
    value = match.solver.game_value() if worst else None
    weights, regrets = played.tallies.weights, played.tallies.regrets
    groups = list(map(scoring.group, played.per_episode.cases))
    total = float(weights.sum())
    written = as_written(engine, arguments)
    return Review(
        played=game.caption(written),
        conditions=game.conditions(written),
        episodes=played.episodes,
        measure=scoring.measure,
        result=getattr(played, scoring.measure),
        result_margin=_margin(played, scoring) if _has_chance(match, worst) else 0.0,
        mean_regret=played.mean(regrets),
        inexact_share=played.inexact_share,
        masked_moves=played.masked_moves,
        by_turn={turn: lost / total for turn, lost in sorted(match.losses.by_turn.items())},
        grouped_by=scoring.grouped_by,
        by_group=regret_by_group(scoring, groups, weights, regrets),
        worst_moves=match.losses.blunders(),
        worst_case=worst.value if worst else None,
        worst_case_exact=bool(worst and worst.exact),
        worst_case_margin=worst.margin if worst else 0.0,
        game_value=value,
        exploitability=_exploitability(worst, value, scoring) if worst and value else None,
    )


def _has_chance(match: Match, worst: WorstCase | None) -> bool:
    """A player that hides its chance shows it in its worst case."""
    sides = [side for side in (match.agent, match.engine.opponent) if side is not None]
    chances = set(map(chance_of, sides))
    seen = Chance.HIDDEN in chances and worst is not None and worst.margin > 0
    return not match.exhaustive or Chance.STATED in chances or seen


def _margin(played: Evaluation, scoring: Scoring) -> float | None:
    figure, games = scoring.figures()[scoring.measure], played.per_episode
    values = np.asarray(figure.measure(games.won, games.scores), np.float64)
    weights = played.tallies.weights
    found = mean(Sample(values[None], True, played.episodes, figure.most, weights=weights))
    return None if found.why_none else (found.high - found.low) / 2


def _exploitability(worst: WorstCase, value: tuple[float, float], scoring: Scoring) -> float:
    """The distance to the nearer bound on the game's value."""
    lower, upper = value
    gap = lower - worst.value if more_is_better(scoring) else worst.value - upper
    return max(gap, 0.0)


def regret_by_group(
    scoring: Scoring, groups: ArrayLike, weights: Floats, regrets: Floats
) -> list[dict[str, Any]]:
    if scoring.grouped_by is None:
        return []
    totals, lost = np.bincount(groups, weights), np.bincount(groups, weights * regrets)
    return [
        {
            "group": scoring.group_name(group),
            "share": float(totals[group] / totals.sum()),
            "mean_regret": float(lost[group] / totals[group]),
        }
        for group in np.flatnonzero(totals).tolist()
    ]
