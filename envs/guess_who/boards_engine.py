"""A batch of Guess Who games, each of which is dealt a board."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from ..arrays import Array, Bools, Ints, Masks
from ..compiled import kernel
from ..core.engine import FileArgument, Options, per_game
from ..core.positions import Positions
from ..core.spec import find_game
from ..errors import GuessGymError, one_of, quoted, whole_number
from ..intrinsics import copy_row, fill_places
from .board import Board
from .board_sources import BoardSource, is_name, load_board
from .engine import AnyGuessWhoEngine, Opponent
from .generated_boards import FAMILIES, MOST_GENERATED_CHARACTERS, SPLITS, generate
from .random_boards import checked_size
from .rules import AGENT
from .setup import BLOCK, RULES, BoardsSetup, GuessWhoSetup, guess_who_setup, packed

UNLIMITED = 10**12
BOARDS_LISTED = 100
"""Where boards are unlimited, the list of cases is every deal on this many of them."""
UNNUMBERED = -1
"""A generated board's number cannot be told from a position that shows it."""


@dataclass(frozen=True)
class BoardList:
    """The argument `boards`, read: the user's `own`, or else only a count."""

    count: int
    own: tuple[Board, ...] = ()

    @cached_property
    def digest(self) -> str:
        content = repr([self.count, *(board.digest for board in self.own)])
        return hashlib.sha256(content.encode()).hexdigest()

    @cached_property
    def answers(self) -> Array:
        return packed(np.array([board.has.T for board in self.own]))

    @cached_property
    def numbers(self) -> dict[bytes, int]:
        """Of the user's boards, by their `answers`. Where two are alike, the first counts."""
        last_first = reversed(range(len(self.own)))
        return {self.answers[number].tobytes(): number for number in last_first}


def load_boards(source: object, encoding: str | None = None) -> BoardList:
    if isinstance(source, BoardList):
        return source
    if source is None or isinstance(source, int | np.integer):
        count = UNLIMITED if source is None else source
        return BoardList(whole_number("boards", count, 1, UNLIMITED))
    if not isinstance(source, list | tuple) or not source:
        raise GuessGymError(f"boards must be a number or a list of boards, not {quoted(source)}")
    own = tuple(load_board(one, encoding) for one in source)
    for given, board in zip(source, own, strict=True):
        if board.has.shape != own[0].has.shape:
            raise GuessGymError(
                "boards must all have one size, but the first has {} characters and {} traits, "
                "and {} has {} and {}".format(*own[0].has.shape, quoted(given), *board.has.shape)
            )
    return BoardList(len(own), own)


class BoardsEngine(AnyGuessWhoEngine[BoardsSetup]):
    files = MappingProxyType(
        {
            "boards": FileArgument(
                is_name,
                lambda source, given: load_boards(source, given.get("encoding")),
                (),
                lists_files=True,
            )
        }
    )
    reset_options = ("secrets", "first", "board")
    size_arguments = "boards, characters or traits"

    def __init__(
        self,
        count: int,
        *,
        boards: int | Sequence[BoardSource] | BoardList | None = None,
        split: str = "train",
        family: str = "lifelike",
        characters: int | None = None,
        traits: int | None = None,
        opponent: Opponent = "greedy",
        rules: str = "narrow",
        encoding: str | None = None,
    ) -> None:
        self.boards = load_boards(boards, encoding)
        self.board_count = BOARDS_LISTED if self.boards.count == UNLIMITED else self.boards.count
        self.split = one_of("split", split, SPLITS)
        self.family = one_of("family", family, FAMILIES)
        usual = self.boards.own[0].has.shape if self.boards.own else (24, 21)
        size = (
            usual[0] if characters is None else characters,
            usual[1] if traits is None else traits,
        )
        if not self.boards.own:
            size = checked_size(*size, MOST_GENERATED_CHARACTERS)
        elif (size, split, family) != (usual, "train", self.default_of("family")):
            raise GuessGymError(
                "a list of boards is played whole and as it is, so leave out split, family, "
                "characters and traits; to test, give boards another list"
            )
        setup = BoardsSetup(*size, one_of("rules", rules, RULES))
        super().__init__(count, find_game("guess-who-boards"), setup, opponent)

    def observations(self) -> Array:
        return self.seen_by(AGENT, np.arange(self.count))

    def seen_by(self, seat: int, games: Ints) -> Array:
        setup, state = self.setup, self.state
        width = setup.position_size + setup.question_count * setup.character_count
        cells = np.empty((len(games) * width + BLOCK, 1), np.int8)
        _show(games, state.rows[seat], state.answers, setup.character_count, cells)
        return cells[:-BLOCK].reshape(len(games), width)

    def setup_of(self, game: int) -> GuessWhoSetup:
        if self.boards.own:
            return guess_who_setup(self.boards.own[self.board_numbers[game]], self.setup.rules)
        return super().setup_of(game)

    def first_boards(self, count: int) -> list[GuessWhoSetup]:
        games = self.batch(count)
        games.state.answers[:] = self._answers_on(np.arange(count))
        return list(map(self.setup.on_board, games.observations()))

    def deal(self, games: Ints, options: Options | None = None) -> None:
        numbers = self.streams.below(self.boards.count, games)
        if options and options.get("board") is not None:
            given = per_game("board", options["board"], games, self.count)
            last = self.boards.count - 1
            numbers[:] = [whole_number("the option board", number, 0, last) for number in given]
        self.board_numbers[games] = numbers
        self.state.answers[games] = self._answers_on(numbers)
        super().deal(games, options)

    def case_options(self, cases: range) -> Options:
        boards = [case // self._deal_count() for case in cases]
        return {"board": boards, **super().case_options(cases)}

    def case_names(self) -> list[str]:
        dealt = zip(self.board_numbers.tolist(), super().case_names(), strict=True)
        return [f"board {number} / {deal}" for number, deal in dealt]

    def secrets(self, game: int) -> dict[str, Any]:
        return super().secrets(game) | {"board": int(self.board_numbers[game])}

    def text(self, game: int) -> str:
        number = self.board_numbers[game]
        heading = "Board from a position" if number == UNNUMBERED else f"Board {number}"
        return f"{heading}\n{super().text(game)}"

    def loaded_arguments(self) -> dict[str, Any]:
        return {"boards": self.boards, **self.other_side()}

    def _deal_boards_of(self, games: Ints, positions: Positions) -> None:
        answers = self.setup.answer_sets(positions.distinct)
        numbers = np.full(len(answers), UNNUMBERED)
        if self.boards.own:
            numbers[:] = [self.boards.numbers.get(each.tobytes(), UNNUMBERED) for each in answers]
            positions.require(numbers != UNNUMBERED, "its board is not in the list of boards")
        else:
            distinct = _all_differ(self.setup.answers_in(positions.distinct))
            positions.require(distinct, "two characters of its board have the same traits")
        self.board_numbers[games] = numbers[positions.which]
        self.state.answers[games] = answers[positions.which]

    def _names_on(self, board: int) -> Sequence[str]:
        return self.boards.own[board].names if self.boards.own else self.setup.names

    def _answers_on(self, boards: Ints) -> Array:
        if self.boards.own:
            return self.boards.answers.take(boards, axis=0)
        size = self.setup.character_count, self.setup.question_count
        return generate(boards, *size, self.family, self.split)


def _all_differ(answers: Array) -> Bools:
    """For each board, whether every character answers all questions alike with itself alone."""
    _, questions, characters = answers.shape
    signs = 2 * answers.astype(np.float32) - 1
    alike = signs.swapaxes(1, 2) @ signs == questions
    differ: Bools = alike.sum(axis=(1, 2)) == characters
    return differ


@kernel
def _show(games: Ints, rows: Masks, answers: Array, size: int, cells: Masks) -> None:
    """Write these games' observations end to end. What a block spills over, the next puts right."""
    _, blocks, traits = answers.shape
    flags, width, place = rows.reshape(-1, 1), rows.shape[1], 0
    for game in games:
        for column in range(0, width - BLOCK, BLOCK):
            copy_row(cells, place + column, flags, game * width + column)
        copy_row(cells, place + width - BLOCK, flags, (game + 1) * width - BLOCK)
        place += 3 * size + traits
        for block in range(blocks - 1, -1, -1):
            for trait in range(traits):
                start, members = place + trait * size + BLOCK * block, answers[game, block, trait]
                fill_places(cells, start, -1, 0)
                fill_places(cells, start, members, 1)
        place += traits * size
