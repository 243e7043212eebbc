"""What an opponent who knows a player can force from it.

The solver works that out where it can. Otherwise real opponents are tried, and the hardest then
plays fresh games, since the worst of several trials is biased.
"""

import math
from itertools import count

import numpy as np

from ..agents.language.model import LanguageModel
from ..baselines.scoring import WIN_RATE, Scoring
from ..baselines.solver import WorstCase
from ..envs.arrays import Floats
from ..envs.core.engine import Options
from ..envs.core.players import Chance, chance_of
from ..envs.progress import searching
from .evaluation import Evaluation, Match
from .intervals import CONFIDENCE, Sample, mean

_TRIAL_GAMES = (500, 1500, 6000)
_FRESH_GAMES = 10_000
_LEAST_REPEATED_GAMES = 1000
_STANDARD_ERRORS = 2


def worst_case_of(match: Match, scoring: Scoring) -> WorstCase | None:
    """None where there is no opponent, and for a language model, which would be asked too much."""
    if isinstance(match.agent, LanguageModel):
        return None
    with searching("the worst case", shows_parts=True):
        exact: WorstCase | None = match.solver.worst_case(match.agent)
        if exact is not None:
            return exact
        if not (arguments := match.solver.challengers(match.agent)):
            return None
        own: Options = {}  # The game's own opponent is one more.
        challengers = [_Challenger(match, scoring, each) for each in [*arguments, own]]
        return _hardest(challengers).fresh_result()


def more_is_better(scoring: Scoring) -> bool:
    """In its measure, for the player."""
    return scoring.measure == WIN_RATE or bool(scoring.engine.game.higher_is_better)


class _Challenger:
    """A real opponent, in the game under review with some arguments changed."""

    def __init__(self, match: Match, scoring: Scoring, changed: Options) -> None:
        like = match.engine
        arguments = {**like.arguments, **like.loaded_arguments(), **changed}
        self._engine = like.game.make_engine(1, arguments)
        self._agent = match.agent
        self._figure = scoring.figures()[scoring.measure]
        self._sign = -1 if more_is_better(scoring) else 1
        # Each set of games has a new seed, and none has the review's own.
        self._seeds = count(match.seed + 1)
        self._sure_result = self._without_chance()
        self._trials = np.zeros(0)

    def try_on(self, games: int) -> None:
        if self._sure_result is None:
            self._trials = np.append(self._trials, self._figures(self._play(games)))

    def harm(self) -> tuple[float, float]:
        """The least and the most that its trials allow. More is worse for the player."""
        if self._sure_result is not None:
            return self._sign * self._sure_result, self._sign * self._sure_result
        middle = self._sign * float(self._trials.mean())
        reach = _STANDARD_ERRORS * float(self._trials.std()) / math.sqrt(len(self._trials))
        return middle - reach, middle + reach

    def fresh_result(self) -> WorstCase:
        if self._sure_result is not None:
            return WorstCase(self._sure_result, exact=False)
        figures = self._figures(self._play(_FRESH_GAMES))
        return WorstCase(float(figures.mean()), False, _margin(figures, self._figure.most))

    def _without_chance(self) -> float | None:
        """The result over every case, if those always go the same way."""
        sides = [side for side in (self._agent, self._engine.opponent) if side is not None]
        cases = self._engine.case_count()
        if Chance.STATED in map(chance_of, sides) or cases > _FRESH_GAMES:
            return None
        first = self._play(None)
        for _ in range(max(_LEAST_REPEATED_GAMES // cases, 1)):
            if not _alike(first, self._play(None)):
                return None
        return first.mean(self._figures(first))

    def _play(self, games: int | None) -> Evaluation:
        match = Match(self._agent, self._engine, games, next(self._seeds))
        with searching("games against a hard opponent") as report:
            return match.joined(match.batches(report))

    def _figures(self, played: Evaluation) -> Floats:
        games = played.per_episode
        return np.asarray(self._figure.measure(games.won, games.scores), np.float64)


def _hardest(challengers: list[_Challenger]) -> _Challenger:
    """Those that are clearly milder than another drop out, and the rest play on."""
    for games in _TRIAL_GAMES:
        for challenger in challengers:
            challenger.try_on(games)
        surely_reached = max(challenger.harm()[0] for challenger in challengers)
        challengers = [each for each in challengers if each.harm()[1] >= surely_reached]
        if len(challengers) == 1:
            break
    return max(challengers, key=lambda challenger: sum(challenger.harm()))


def _alike(first: Evaluation, second: Evaluation) -> bool:
    pairs = [
        (first.per_episode.won, second.per_episode.won),
        (first.per_episode.scores, second.per_episode.scores),
        (first.tallies.moves, second.tallies.moves),
    ]
    return all(np.array_equal(*pair) for pair in pairs)


def _margin(figures: Floats, most: float) -> float:
    found = mean(Sample(figures[None], drawn=True, episodes=len(figures), most=most))
    if not found.why_none:
        return (found.high - found.low) / 2
    # Too few games differ to show a spread, and Hoeffding's bound needs none.
    span = most if math.isfinite(most) else float(figures.max())
    return span * math.sqrt(math.log(2 / (1 - CONFIDENCE)) / (2 * len(figures)))
