"""The player that expects perfect play."""

from ...envs.arrays import Array, Ints
from ...envs.guess_who.setup import GuessWhoSetup
from .solvers.limits import solving_for
from .solvers.race import solved_race
from .strategy import PureStrategy


class Equilibrium(PureStrategy):
    """Plays to win against perfect play, watching both boards, so it gambles when behind."""

    def __init__(self, setup: GuessWhoSetup) -> None:
        super().__init__(setup)
        with solving_for("equilibrium"):
            solved_race(setup)

    def prefer(self, observations: Array) -> Ints:
        race = solved_race(self.setup)
        rivals = race.classes.of(self.setup.opponent_standing(observations))
        return race.moves(self.setup.standing(observations), rivals)
