"""Which positions a game of Guess Who can start at, and how the opponent may have come there."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, Masks
from ..compiled import inlined, kernel
from ..core.positions import Positions
from ..intrinsics import count_bits
from .rules import AGENT, OPPONENT, GuessWhoState
from .setup import BLOCK, GuessWhoLayout, packed

Chooser = Callable[[Ints], Ints]
"""Gives the opponent's actions in the games with these numbers."""
_SPLIT, _NO_QUESTION = 2, -1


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


def retrace(state: GuessWhoState, games: Ints, head_starts: Array, choose: Chooser) -> Bools:
    """Replay the opponent from the start to what it has standing, to learn what it has asked.

    It has had a turn for each of the agent's questions, and one more if it moved first.
    `head_starts` settles that where both are possible. Gives whether its own choices, with that
    head start, lead there. Where they lead elsewhere, it is given questions that fit.
    """
    setup = state.setup
    seen, winners = state.observations[AGENT, games], state.winners.copy()
    goals = packed(setup.opponent_standing(seen)[:, None])[:, :, 0].copy()
    turns = setup.asked(seen).sum(axis=1)
    likely_moves = turns + head_starts.astype(np.int64)
    moves, arrived = _replay(state, games, goals, likely_moves, choose)

    strayed = np.flatnonzero(~arrived | (moves < turns))
    if len(strayed):
        lost, size = games[strayed], setup.character_count
        asked = _fitting_questions(state.answers, lost, goals[strayed], likely_moves[strayed], size)
        state.place(lost, seen[strayed], state.characters[OPPONENT, lost], asked)
    state.winners[:] = winners
    explained: Bools = arrived & (moves == likely_moves)
    return explained


def _replay(
    state: GuessWhoState, games: Ints, goals: Array, likely_moves: Ints, choose: Chooser
) -> tuple[Ints, Bools]:
    """Let the opponent move from a full board, for as long as it turns down none of its goal.

    Gives the moves that it made, and whether they left just the goal. It may take more than
    the likely number, since the turns that the agent wasted do not show.
    """
    setup = state.setup
    standing = setup.standing(state.rows[OPPONENT])
    standing[games] = 1
    goal_sizes = np.bitwise_count(goals).sum(axis=1)
    moves, arrived = np.zeros(len(games), np.int64), goal_sizes == setup.character_count
    going = np.arange(len(games))
    for turn in range(setup.question_count + 1):
        going = going[~arrived[going] | (turn < likely_moves[going])]
        if not len(going):
            break
        actions = choose(games[going])
        on_course = _keeps(state.answers, games[going], goals[going], actions)
        going = going[on_course]
        state.move(OPPONENT, games[going], actions[on_course])
        moves[going] += 1
        arrived[going] = standing[games[going]].sum(axis=1) == goal_sizes[going]
    return moves, arrived


@kernel
def _keeps(answers: Array, games: Ints, goals: Array, actions: Ints) -> Bools:
    """Whether each action is a question that all of the goal answer alike."""
    kept = np.empty(len(games), np.bool_)
    for index, action in enumerate(actions):
        board = answers[games[index] if len(answers) > 1 else 0]
        kept[index] = action < board.shape[1] and _answer(board, goals[index], action) != _SPLIT
    return kept


@kernel
def _fitting_questions(answers: Array, games: Ints, goals: Array, counts: Ints, size: int) -> Masks:
    """Flags for few questions that leave each goal standing, and for useless ones up to a count."""
    _, blocks, questions = answers.shape
    asked = np.zeros((len(games), questions), np.int8)
    agreed, others = np.empty(questions, np.int64), np.empty(blocks, np.int64)
    for index, game in enumerate(games):
        board, goal = answers[game if len(answers) > 1 else 0], goals[index]
        for question in range(questions):
            agreed[question] = _answer(board, goal, question)
        for block in range(blocks):
            others[block] = goal[block] ^ (1 << min(BLOCK, size - BLOCK * block)) - 1
        wanted = counts[index]
        for _ in range(questions):
            best = _turn_down_most(board, agreed, others)
            if best == _NO_QUESTION:
                break
            asked[index, best] = 1
            wanted -= 1
        for question in range(questions):
            if wanted > 0 and agreed[question] != _SPLIT and not asked[index, question]:
                asked[index, question] = 1
                wanted -= 1
    return asked


@inlined
def _answer(board: Array, members: Array, question: int) -> int:
    """1 where all of a set say yes, 0 where all say no, and else `_SPLIT`."""
    yeses = noes = 0
    for block in range(len(members)):
        yeses |= members[block] & board[block, question]
        noes |= members[block] & ~board[block, question]
    return _SPLIT if yeses != 0 and noes != 0 else 1 if yeses else 0


@inlined
def _turn_down_most(board: Array, agreed: Ints, others: Ints) -> int:
    """Take out of `others` those whom the best of the `agreed` answers rules out; gives which."""
    best, most = _NO_QUESTION, 0
    for question in range(len(agreed)):
        fallen = 0
        for block in range(len(others)):
            unlike = board[block, question] ^ -agreed[question]
            fallen += count_bits(np.uint64(others[block] & unlike))
        if agreed[question] != _SPLIT and fallen > most:
            best, most = question, fallen
    if best != _NO_QUESTION:
        for block in range(len(others)):
            others[block] &= ~(board[block, best] ^ -agreed[best])
    return best
