"""Which positions a game of Guess Who can start at, and how the opponent may have come there."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, Masks
from ..compiled import inlined, kernel
from ..core.engine import PASS
from ..core.positions import Positions
from ..intrinsics import count_bits, places_of
from .rules import AGENT, OPPONENT, GuessWhoState
from .setup import BLOCK, GuessWhoLayout


def check_positions(setup: GuessWhoLayout, positions: Positions, solitaire: bool) -> None:
    """Refuse those that the rules cannot lead to, or that end the game."""
    seen, require = positions.distinct, positions.require
    mine, theirs = setup.standing(seen), setup.opponent_standing(seen)
    own, asked = setup.own_character(seen), setup.asked(seen)
    answers = setup.answers_in(seen).astype(np.float32)
    require(own.sum(axis=1) == 1, "the player must have exactly one character of its own")
    require(mine.any(axis=1), "no character is standing")
    require((own <= theirs).all(axis=1), "the opponent has turned down the player's own character")

    agreed = _agreed_answers(answers, mine)
    answered = (asked <= abs(agreed)).all(axis=1) & _leave(answers, agreed * asked, mine)
    require(answered, "no answers to the questions asked leave just these characters standing")
    if solitaire:
        require(theirs.all(axis=1), "it shows an opponent's moves, and this game has no opponent")
    else:
        reachable = _leave(answers, _agreed_answers(answers, theirs), theirs)
        require(reachable, "no answers leave just the characters that the opponent has standing")
    if not setup.official:
        require(mine.sum(axis=1) > 1, "the game is over, since one character is left standing")
        # A reset shows an opponent that has won with the first question, and the next step ends.
        going = (theirs.sum(axis=1) > 1) | ~asked.any(axis=1)
        require(going, "the game is over, since the opponent has one character left standing")


def _agreed_answers(answers: Array, standing: Array) -> Array:
    """For each question: 1 where all those standing say yes, -1 where all say no, and else 0."""
    yeses = (answers @ standing[:, :, None])[:, :, 0]
    agreed: Array = (yeses == standing.sum(axis=1, keepdims=True)).astype(np.int8) - (yeses == 0)
    return agreed


def _leave(answers: Array, given: Array, standing: Array) -> Bools:
    """Whether the `given` answers, coded as above, leave just those standing."""
    matches = (given[:, None] @ answers)[:, 0]
    fitting = matches == (given == 1).sum(axis=1, keepdims=True)
    alike: Bools = (fitting == standing).all(axis=1)
    return alike


def draw_standing(setup: GuessWhoLayout, positions: Positions, draws: Floats) -> Ints:
    """For each game, one of the characters standing, by a number in [0, 1)."""
    standing = setup.standing(positions.distinct)
    standing_first = np.argsort(-standing, axis=1, kind="stable")
    counts = standing.sum(axis=1)[positions.which]
    drawn: Ints = standing_first[positions.which, (draws * counts).astype(np.int64)]
    return drawn


def state_at(
    setup: GuessWhoLayout, seen: Array, theirs: Ints, their_questions: Array | None = None
) -> GuessWhoState:
    """A game on a fixed board for each row of `seen`, as `GuessWhoState.place` starts it."""
    state = GuessWhoState(len(seen), setup)
    state.place(np.arange(len(seen)), seen, theirs, their_questions)
    return state


def retrace(
    state: GuessWhoState, games: Ints, head_starts: Array, choose: Callable[[Ints], Ints]
) -> Bools:
    """Replay the opponent from the start to what it has standing, to learn what it has asked.

    It has had a turn for each of the agent's questions, and one more if it moved first.
    `head_starts` settles that where both are possible. Gives whether its own choices, with that
    head start, lead there. Where they do not, it is made to ask questions that do.
    """
    replay = _Replay(state, games, choose)
    turns = state.setup.asked(state.rows[AGENT])[games].sum(axis=1)
    for turn in range(turns.max(initial=0)):
        replay.move(games[turns > turn])
    behind, first = replay.behind(games), head_starts.astype(np.bool_)
    replay.move(games[behind | first], optional=~behind[behind | first])
    replay.finish(games)
    explained: Bools = ~replay.strayed[games] & (first | ~behind)
    return explained


class _Replay:
    """The opponent's moves on its way from a full board to the one that it had, its goal."""

    def __init__(self, state: GuessWhoState, games: Ints, choose: Callable[[Ints], Ints]) -> None:
        self._state, self._choose = state, choose
        self._goal = state.rows[OPPONENT].copy()
        self._winners = state.winners.copy()
        self.strayed = np.zeros(state.count, np.bool_)
        """Once it has chosen a move that it cannot have made, it is steered to the goal."""
        state.setup.standing(state.rows[OPPONENT])[games] = 1

    def move(self, games: Ints, optional: Bools | None = None) -> None:
        """An `optional` move is left out where it would be the first to stray."""
        if not len(games):
            return
        state, size = self._state, self._state.setup.character_count
        actions, on_course = self._choose(games).copy(), ~self.strayed[games]
        boards = state.rows[OPPONENT], self._goal, state.answers, size
        _steer(games, state.characters[AGENT], *boards, actions, self.strayed)
        if optional is not None:
            actions[optional & on_course & self.strayed[games]] = PASS
        moving = actions != PASS
        state.move(OPPONENT, games[moving], actions[moving])

    def finish(self, games: Ints) -> None:
        """Turns that the agent wasted do not show, so the opponent may have had more."""
        state, setup = self._state, self._state.setup
        late = games[self.behind(games)]
        self.strayed[late] = True
        for _ in range(setup.question_count):
            if not len(late):
                break
            self.move(late)
            late = late[self.behind(late)]
        # A solver may be asked about a board that no questions lead to.
        setup.standing(state.rows[OPPONENT])[late] = setup.standing(self._goal)[late]
        state.winners[:] = self._winners

    def behind(self, games: Ints) -> Bools:
        """Whether more are standing than at the goal."""
        size = self._state.setup.character_count
        return _differ(games, self._state.rows[OPPONENT], self._goal, size)


@kernel
def _differ(games: Ints, rows: Masks, goal: Masks, size: int) -> Bools:
    found = np.empty(len(games), np.bool_)
    for index, game in enumerate(games):
        differs = False
        for character in range(size):
            differs |= rows[game, character] != goal[game, character]
        found[index] = differs
    return found


@kernel
def _steer(
    games: Ints,
    sought: Ints,
    rows: Masks,
    goal: Masks,
    answers: Array,
    size: int,
    actions: Ints,
    strayed: Bools,
) -> None:
    """Replace a name, a question that would turn down some of the goal, and all moves after those.

    In its place comes the question that turns down most of the others, or `PASS` if there is none.
    """
    boards, _, questions = answers.shape
    standing, kept, width = rows.reshape(-1, 1), goal.reshape(-1, 1), rows.shape[1]
    for index, game in enumerate(games):
        board, action = game if boards > 1 else 0, actions[index]
        here = game * width, size, answers, board, sought[game]
        if not strayed[game] and action < questions and not _turned_down(kept, here, action):
            continue
        strayed[game], actions[index], most = True, PASS, -1
        for question in range(questions):
            if not _turned_down(kept, here, question):
                unasked = 1 - rows[game, 3 * size + question]
                worth = 2 * _turned_down(standing, here, question) + unasked
                if worth > most:
                    actions[index], most = question, worth


@inlined
def _turned_down(cells: Masks, here: tuple[int, int, Array, int, int], question: int) -> int:
    """How many of those flagged in one row do not answer as the character sought does."""
    start, size, answers, board, sought = here
    answer, count = answers[board, sought // BLOCK, question] >> sought % BLOCK & 1, 0
    for block in range(answers.shape[1]):
        on_board = (1 << min(BLOCK, size - BLOCK * block)) - 1
        flagged = places_of(cells, start + BLOCK * block, 1) & on_board
        count += count_bits(np.uint64(flagged & (answers[board, block, question] ^ -answer)))
    return count
