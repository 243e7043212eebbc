"""What an opponent who knows a player can force from it."""

import numpy as np

from ..agents.language.model import LanguageModel
from ..baselines.agent import Agent, RandomAgent
from ..baselines.solver import WorstCase
from ..envs.arrays import Floats, Ints
from ..envs.core.players import bare
from .evaluation import Match

_LEAST_SAMPLE = 1000
_KEPT_A_ROUND = 0.25


def worst_case_of(match: Match) -> WorstCase | None:
    """None where there is no opponent, and for a language model, which would be asked too much."""
    if isinstance(match.agent, LanguageModel):
        return None
    if (engine := match.solver.chosen_games()) is None:
        found: WorstCase | None = match.solver.worst_case(match.agent)
        return found
    trials, player = _Trials(Match(match.agent, engine)), bare(match.agent)
    groups = np.array(list(map(engine.game.part("scoring")(engine).group, trials.names)))
    everyone, exact = np.arange(len(groups)), True
    if hasattr(player, "expected_scores"):
        scores = player.expected_scores(trials.names)
    else:
        scores = trials.means(everyone, len(everyone))
        if isinstance(player, RandomAgent) or not isinstance(player, Agent):
            exact = np.array_equal(scores, trials.means(everyone, _LEAST_SAMPLE))
    total = 0.0
    for group in np.unique(groups):
        cases = everyone[groups == group]
        total += len(cases) * (scores[cases].max() if exact else trials.worst_mean(cases))
    return WorstCase(float(total / len(groups)), exact)


class _Trials:
    """Plays chosen cases, each time with new luck."""

    def __init__(self, match: Match) -> None:
        self._match, self._played = match, 0
        self._options = match.engine.case_options(range(match.episodes))
        self.names = [name for span in match.spans() for name in match.deal(span).case_names()]

    def means(self, cases: Ints, games: int) -> Floats:
        """The mean score of each case, from at least this many games in all."""
        repeated, scores = np.tile(cases, -(-games // len(cases))).tolist(), []
        for span in self._match.spans(range(len(repeated))):
            chosen = repeated[span.start : span.stop]
            options = {key: [each[case] for case in chosen] for key, each in self._options.items()}
            numbers = range(self._played, self._played + len(span))
            scores.append(self._match.play(numbers, options=options).per_episode.scores)
            self._played = numbers.stop
        means: Floats = np.concatenate(scores).reshape(-1, len(cases)).mean(axis=0)
        return means

    def worst_mean(self, cases: Ints) -> float:
        """Successive halving. The last games are new, since a maximum of means is biased."""
        games = max(len(cases), _LEAST_SAMPLE)
        while len(cases) > 1:
            order = np.argsort(-self.means(cases, games))
            cases = cases[order[: int(np.ceil(len(cases) * _KEPT_A_ROUND))]]
        return float(self.means(cases, games)[0])
