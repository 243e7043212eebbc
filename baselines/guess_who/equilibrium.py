"""The player that expects perfect play."""

from ...envs.arrays import Array, Ints
from ...envs.guess_who.setup import GuessWhoSetup
from .solvers.race import solved_race
from .strategy import SearchStrategy


class Equilibrium(SearchStrategy):
    """Plays to win against perfect play, watching both boards, so it gambles when behind."""

    name = "equilibrium"

    def prefer_on(self, board: GuessWhoSetup, observations: Array) -> Ints:
        race = solved_race(board)
        rivals = race.classes.of(board.opponent_standing(observations))
        return race.moves(board.standing(observations), rivals)
