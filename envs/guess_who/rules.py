"""The rules of Guess Who, as kernels over a batch.

`observations[seat, game]` is what that player sees, and `characters[seat, game]` its own.
"""

from typing import Any

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, Masks
from ..compiled import kernel
from ..intrinsics import count_bits, fill_places, places_of
from .setup import BLOCK, GuessWhoLayout

AGENT, OPPONENT, UNDECIDED = 0, 1, -1
SEATS = ("agent", "opponent")


def numbered_deals(size: int, numbers: Ints) -> tuple[Ints, Ints, Ints]:
    """My character, theirs and the first mover, in the list of all 2 * size**2 deals."""
    first, mine, theirs = np.unravel_index(numbers, (2, size, size))
    return mine, theirs, first


@kernel
def _deal(
    games: Ints, size: int, characters: Ints, observations: Masks, masks: Masks, winners: Ints
) -> None:
    for game in games:
        winners[game] = UNDECIDED
        for seat in range(2):
            for column in range(observations.shape[2]):
                observations[seat, game, column] = 0
            for column in range(2 * size):
                observations[seat, game, column] = 1
            observations[seat, game, 2 * size + characters[seat, game]] = 1
            for action in range(masks.shape[2]):
                masks[seat, game, action] = 1


@kernel
def _place(
    games: Ints,
    seen: Masks,
    size: int,
    questions: int,
    official: bool,
    characters: Ints,
    observations: Masks,
    masks: Masks,
    winners: Ints,
) -> None:
    for index, game in enumerate(games):
        mine, theirs, shown = observations[AGENT, game], observations[OPPONENT, game], seen[index]
        my_count = their_count = own = 0
        for column in range(3 * size + questions):
            mine[column], theirs[column] = shown[column], 0
        for character in range(size):
            theirs[character], theirs[size + character] = shown[size + character], shown[character]
            my_count += shown[character]
            their_count += shown[size + character]
            own += character * shown[2 * size + character]
        characters[AGENT, game] = own
        theirs[2 * size + characters[OPPONENT, game]] = 1
        for action in range(masks.shape[2]):
            masks[AGENT, game, action] = masks[OPPONENT, game, action] = 1
        for question in range(questions):
            masks[AGENT, game, question] -= shown[3 * size + question]
        winners[game] = UNDECIDED
        if not official and min(my_count, their_count) == 1:
            winners[game] = AGENT if my_count == 1 else OPPONENT


@kernel
def _move(
    seat: int,
    games: Ints,
    actions: Ints,
    answers: Array,
    size: int,
    official: bool,
    characters: Ints,
    observations: Masks,
    masks: Masks,
    winners: Ints,
) -> None:
    """Let one seat take `actions[i]` in `games[i]`, which are all undecided."""
    boards, blocks, questions = answers.shape
    other, cells, width = 1 - seat, observations.reshape(-1, 1), observations.shape[2]
    for index in range(len(games)):
        # Knowing that none is negative spares the compiled code a test at every use.
        game, action = max(games[index], 0), max(actions[index], 0)
        sought = max(characters[other, game], 0)
        if action >= questions:
            winners[game] = seat if action - questions == sought else other
            continue
        board, left = game if boards > 1 else 0, 0
        answer = answers[board, sought // BLOCK, action] >> sought % BLOCK & 1
        for block in range(blocks):
            first = BLOCK * block
            mine = (seat * len(winners) + game) * width + first
            theirs = (other * len(winners) + game) * width + size + first
            standing = places_of(cells, mine, 1) & (1 << min(BLOCK, size - first)) - 1
            fallen = standing & (answers[board, block, action] ^ -np.int64(answer))
            fill_places(cells, mine, fallen, 0)
            fill_places(cells, theirs, fallen, 0)
            left += count_bits(np.uint64(standing ^ fallen))
        observations[seat, game, 3 * size + action] = 1
        masks[seat, game, action] = 0
        winners[game] = seat if left == 1 and not official else UNDECIDED


@kernel
def score_turn(
    playing: Bools,
    asking: Bools,
    winners: Ints,
    turn_limit: int,
    solitaire: bool,
    turns: Ints,
    questions: Ints,
    terminated: Bools,
    truncated: Bools,
    won: Bools,
    rewards: Floats,
) -> None:
    """Count the turn that both seats have just had, and pay the agent for it."""
    for game, winner in enumerate(winners):
        live = playing[game] & (not (terminated[game] | truncated[game]))
        turns[game] += live
        questions[game] += asking[game]
        terminated[game] |= live & (winner != UNDECIDED)
        truncated[game] |= (winner == UNDECIDED) & (turns[game] >= turn_limit)
        won[game] |= live & (winner == AGENT)
        wins, loses = int(live & (winner == AGENT)), int(live & (winner == OPPONENT))
        # Alone, a wrong name costs more than any questions could, or naming at once would pay.
        rewards[game] = -int(asking[game]) - turn_limit * loses if solitaire else wins - loses


class GuessWhoState:
    """Both seats of a batch of games. Whose turn it is, is up to the caller."""

    def __init__(self, count: int, setup: GuessWhoLayout) -> None:
        self.count = count
        self.setup: Any = setup
        self.characters = np.zeros((2, count), np.int64)
        self.first_movers = np.zeros(count, np.int64)
        self.winners = np.full(count, UNDECIDED)
        size = setup.character_count
        self.answers = setup.answer_sets(np.zeros((count, *setup.observation_space.shape), np.int8))
        """As `packed` gives them: of the one board, or of each game's."""
        # Kernels work on a whole block at a time, which a tiny board's rows must make room for.
        self.rows = np.zeros((2, count, max(setup.position_size, 2 * size + BLOCK)), np.int8)
        self._masks = np.ones((2, count, setup.action_count), np.int8)

    @property
    def observations(self) -> Masks:
        """Without the traits of a dealt board."""
        return self.rows[..., : self.setup.position_size]

    def start(self, games: Ints, mine: Ints, theirs: Ints, first: Ints | int) -> None:
        """Start these games with the given characters and first movers."""
        self.characters[AGENT][games] = mine
        self.characters[OPPONENT][games] = theirs
        self.first_movers[games] = first
        size = self.setup.character_count
        _deal(games, size, self.characters, self.rows, self._masks, self.winners)

    def place(
        self, games: Ints, seen: Array, theirs: Ints, their_questions: Array | None = None
    ) -> None:
        """Start `games[i]` where the agent sees `seen[i]`, with the opponent holding `theirs[i]`.

        The opponent has asked the questions flagged, which by default are none.
        """
        size, questions = self.setup.character_count, self.setup.question_count
        self.characters[OPPONENT][games] = theirs
        rules = size, questions, self.setup.official
        seen = np.ascontiguousarray(seen, np.int8)
        _place(games, seen, *rules, self.characters, self.rows, self._masks, self.winners)
        if their_questions is not None:
            self.setup.asked(self.rows[OPPONENT])[games] = their_questions
            self._masks[OPPONENT, games, :questions] = 1 - their_questions

    def move(self, seat: int, games: Ints, actions: Ints) -> None:
        """Let one seat take checked `actions[i]` in `games[i]`, which must be undecided."""
        rules = self.answers, self.setup.character_count, self.setup.official
        _move(seat, games, actions, *rules, self.characters, self.rows, self._masks, self.winners)

    def undecided(self, games: Ints) -> Bools:
        undecided: Bools = self.winners[games] == UNDECIDED
        return undecided

    def masks(self, seat: int) -> Masks:
        return np.array(self._masks[seat])
