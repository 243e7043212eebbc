"""What an experiment measures in Guess Who, and against what."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...envs.arrays import Array
from ...envs.guess_who.rules import AGENT, OPPONENT, SEATS
from ...envs.guess_who.setup import GuessWhoSetup, guess_who_setup
from ..cards import Card, Mistake, stake_text
from ..scoring import WIN_RATE, Figure, ReplayStep, Scoring, wins
from . import AGENTS, BestResponse, BinarySearch, BoardTooHardError, Greedy, Naive, Optimal, ceiling
from .cards import Position
from .equilibrium import Equilibrium
from .exact import game_value
from .opponents import player_on
from .strategy import PureStrategy

_BY_FIRST_MOVER = {
    f"{WIN_RATE}_moving_first": Figure("moving first", wins, group=1),
    f"{WIN_RATE}_moving_second": Figure("moving second", wins, group=0),
}


class GuessWhoScoring(Scoring):
    solved_players = ("optimal", "best-response", "equilibrium")

    def __init__(self, engine: Any) -> None:
        super().__init__(engine)
        self.most = self.setup.turn_limit
        self._race = engine.opponent is not None
        self.grouped_by = "first mover" if self._race else None

    def references(self) -> list[str]:
        if self._race:
            return ["best-response", "equilibrium", "greedy"]
        return ["binary-search"] if self.setup.name_questions else ["optimal", "greedy"]

    def optimal_in(self, agent: Any) -> Collection[str]:
        if self._race:
            return (
                [WIN_RATE] if type(agent) is BestResponse and self._best_reply_is_proven() else []
            )
        shortest = BinarySearch if self.setup.name_questions else Optimal
        return [self.score] if type(agent) in (BestResponse, shortest) else []

    def _best_reply_is_proven(self) -> bool:
        opponent = self.engine.opponent
        with suppress(BoardTooHardError):
            if isinstance(opponent, PureStrategy | Naive | Equilibrium):
                return ceiling(self.setup, opponent).exact
        return False

    def group(self, case: str) -> int:
        return case.endswith(SEATS[AGENT])

    def group_name(self, group: int) -> str:
        return SEATS[AGENT if group else OPPONENT]

    def figures(self) -> dict[str, Figure]:
        return super().figures() | (_BY_FIRST_MOVER if self._race else {})

    def columns(self) -> list[str]:
        return [WIN_RATE, *_BY_FIRST_MOVER] if self._race else super().columns()

    def card(self, mistake: Mistake) -> Card:
        position = Position(self._board_of(mistake), mistake.observation, self.engine.opponent)
        card = position.card(mistake)
        if self._race:
            return replace(card, stake=stake_text(mistake.best_value, mistake.played_value))
        return card

    def _board_of(self, mistake: Mistake) -> GuessWhoSetup:
        board: GuessWhoSetup = self.setup.on_board(mistake.observation)
        return board

    def replay(self, ended: Any, steps: list[tuple[int, Array]]) -> tuple[list[ReplayStep], str]:
        setup, view, moves = ended.setup_of(0), ended.view(0), []
        for action, after in steps if self._had_a_turn(ended) else ():
            standing = setup.standing(after)
            asked = action < setup.question_count
            answer = setup.answers[action, standing.argmax()] if asked else view.won
            position = f"{standing.sum()} left"
            if self._race:
                position += f", opponent {setup.opponent_standing(after).sum()}"
            moves.append(ReplayStep(setup.action_labels[action], bool(answer), position))
        return moves, view.verdict

    def _had_a_turn(self, ended: Any) -> bool:
        """An opponent that ended the game with its first move leaves no turn to take."""
        second = self._race and ended.state.first_movers[0] == OPPONENT
        too_late = second and not self.setup.asked(ended.state.observations[OPPONENT]).any()
        return bool(ended.view(0).answers) or (self.setup.official and not too_late)


class BoardsScoring(GuessWhoScoring):
    """The reference is solved for each board, so a gap is to each board's own optimum."""

    sample_of = "boards"

    def __init__(self, engine: Any) -> None:
        super().__init__(engine)
        self.unseen = not engine.boards.own

    def references(self) -> list[str]:
        """Without those that refuse the first board, as the players solve a board only in play."""
        board, opponent = self.engine.first_boards(1)[0], self.engine.opponent
        with suppress(BoardTooHardError):
            if type(opponent) in AGENTS.values():
                return [BestResponse(board, player_on(board, opponent, self.setup)).name]
        name = "equilibrium" if self._race else "optimal"
        with suppress(BoardTooHardError):
            # Making `equilibrium` for a fixed board would also learn its chances.
            (game_value if self._race else Optimal)(board)
            return [name]
        return ["greedy"]

    def _best_reply_is_proven(self) -> bool:
        return type(self.engine.opponent) in (Greedy, Optimal)

    def card(self, mistake: Mistake) -> Card:
        card = super().card(mistake)
        return replace(card, facts=f"Board {_board_number(mistake.case)}. {card.facts}")

    def _board_of(self, mistake: Mistake) -> GuessWhoSetup:
        """An observation has only numbers, where a user's own boards have names."""
        if not (own := self.engine.boards.own):
            return super()._board_of(mistake)
        return guess_who_setup(own[_board_number(mistake.case)], self.setup.rules)

    def level(self, case: str) -> str | None:
        return case.partition(" / ")[0]


def _board_number(case: str) -> int:
    """A case begins as in "board 3 / "."""
    return int(case.split()[1])
