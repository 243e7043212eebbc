"""Plays against an opponent that is known only by its `predict`, by rolling games out.

`RolloutPlayer` forecasts when the opponent will finish. `write_book` improves on it against a
deterministic opponent, by trying moves in all deals side by side. Those that look the same to me
must get the same move: so the book also reads what the opponent's questions give away.
"""

from collections.abc import Sequence

import numpy as np

from ....envs.arrays import Array, Floats, Ints
from ....envs.core.players import Actor
from ....envs.guess_who.rules import AGENT, OPPONENT, UNDECIDED, GuessWhoState
from ....envs.guess_who.setup import GuessWhoSetup
from ...agent import RandomAgent
from ..equilibrium import Equilibrium
from ..simple import Greedy
from ..strategy import PureStrategy
from .deadlines import Forecasts, plan
from .matches import copied, dealt, every_deal, no_draws, play_out
from .sets import distinct_rows

# The opponent's own character may sway it, so it is tried with up to this many that it may hold.
SECRETS_TRIED = 3
# A rollout can be wrong, so this much weight goes to finishing sooner whatever it says.
_DOUBT = 0.01
_DOUBT_DECAY = 0.7
# The work grows with the square of the characters, so a larger board gets no book.
MOST_CHARACTERS_IN_A_BOOK = 32
EVEN_QUESTIONS_TRIED = 4

Book = dict[bytes, int]


class RolloutPlayer(PureStrategy):
    setup: GuessWhoSetup

    def __init__(self, setup: GuessWhoSetup, opponent: Actor) -> None:
        super().__init__(setup)
        self._opponent = opponent

    def prefer(self, observations: Array) -> Ints:
        firsts, rows = distinct_rows(observations)
        seen = observations[firsts]
        alive, warned, gifts = _forecast(self.setup, self._opponent, seen)
        haste = _DOUBT * _DOUBT_DECAY ** np.arange(alive.shape[1])
        forecasts = Forecasts(alive + haste, warned, gifts, np.arange(len(seen)))
        return plan(self.setup, self.setup.standing(seen), forecasts)[0][rows]


def _forecast(setup: GuessWhoSetup, opponent: Actor, seen: Array) -> tuple[Floats, Floats, Floats]:
    standing = setup.standing(seen).astype(np.bool_)
    standing[:, 0] |= ~standing.any(axis=1)
    positions, secrets = (standing & (standing.cumsum(axis=1) <= SECRETS_TRIED)).nonzero()
    # Each is tried with either of us as the first mover.
    head_start = np.tile([0, 1], len(positions))
    positions, secrets = positions.repeat(2), secrets.repeat(2)
    state, fits = _reconstruct(setup, opponent, seen[positions], secrets, head_start)
    explained = np.bincount(positions, fits) > 0
    believed = fits | ~explained[positions]
    weights = believed / np.bincount(positions, believed)[positions]

    alive, warned, gifts = np.zeros((3, len(seen), len(setup.board) + 1))
    games = weights.nonzero()[0]
    # I never need more turns than I have characters standing.
    for turn in range(standing.sum(axis=1).max(initial=0) + 1):
        alive[:, turn] = np.bincount(positions[games], weights[games], len(seen))
        sure = games[setup.standing(state.observations[OPPONENT, games]).sum(axis=1) == 1]
        warned[:, turn] = np.bincount(positions[sure], weights[sure], len(seen))
        _keep_pace(state, games)
        _let_move(state, opponent, games)
        lost = games[state.winners[games] == AGENT]
        gifts[:, turn] = np.bincount(positions[lost], weights[lost], len(seen))
        games = games[state.undecided(games)]
    return alive, warned, gifts


def _reconstruct(
    setup: GuessWhoSetup, opponent: Actor, seen: Array, secrets: Ints, head_start: Ints
) -> tuple[GuessWhoState, Array]:
    """The positions in `seen`, and whether a replay from the start explains each.

    I cannot see which questions the opponent has asked, so those come from the replay.
    """
    state = dealt(setup, setup.own_character(seen).argmax(axis=1), secrets)
    turns = setup.asked(seen).sum(axis=1)
    _let_move(state, opponent, head_start.nonzero()[0])
    for turn in range(turns.max(initial=0)):
        games = ((turns > turn) & (state.winners == UNDECIDED)).nonzero()[0]
        _keep_pace(state, games)
        _let_move(state, opponent, games)
    mine, theirs = state.observations
    left = setup.opponent_standing(seen)
    fits = (setup.standing(theirs) == left).all(axis=1) & (state.winners == UNDECIDED)
    mine[:] = seen
    setup.standing(theirs)[:] = left
    setup.opponent_standing(theirs)[:] = setup.standing(seen)
    yeses = left.astype(np.float32) @ setup.answers.T
    setup.asked(theirs)[:] &= (yeses == 0) | (yeses == left.sum(axis=1, keepdims=True))
    state.winners[:] = UNDECIDED
    return state, fits


def _keep_pace(state: GuessWhoState, games: Ints) -> None:
    """Show the opponent ordinary progress on my side, but stop short of winning."""
    setup, observations = state.setup, state.observations[AGENT, games]
    questions = Greedy(setup).prefer(observations)
    answers = setup.answers[questions, state.characters[OPPONENT, games]]
    left = setup.standing(observations) & (setup.answers[questions] == answers[:, None])
    going = (left.sum(axis=1) > 1) | setup.official
    state.move(AGENT, games[going], questions[going])


def _let_move(state: GuessWhoState, opponent: Actor, games: Ints) -> None:
    def draws() -> Floats:
        """The same in every call, so that a random opponent's own stream is left alone."""
        turns = state.setup.asked(observations).sum(axis=1)
        return np.array((state.characters[OPPONENT, games] + 1) * (turns + 1) * np.e % 1)

    if len(games := games[state.undecided(games)]):
        observations = state.observations[OPPONENT, games]
        state.move(OPPONENT, games, opponent.act(observations, draws))


def write_book(setup: GuessWhoSetup, opponent: Actor) -> Book:
    """A move for each observation that arises; none if the opponent turns out to be random."""
    players = RolloutPlayer(setup, opponent), Equilibrium(setup)
    strategies = [Actor(player, setup, "agent") for player in players]
    # Tried on any board, so that a recurrent opponent is refused now, and not during a game.
    deterministic = _repeats_itself(setup, opponent, strategies[-1])
    if not deterministic or len(setup.board) > MOST_CHARACTERS_IN_A_BOOK:
        return {}
    state = every_deal(setup, first_movers=2)
    games = np.arange(state.count)
    _let_move(state, opponent, games[state.first_movers == OPPONENT])
    book: Book = {}
    for _ in range(len(setup.board)):
        games = games[state.undecided(games)]
        if not len(games):
            break
        firsts, groups = distinct_rows(state.observations[AGENT, games])
        seen = state.observations[AGENT, games[firsts]]
        actions = _best_tried(copied(state, games), opponent, strategies, seen, groups)
        book.update(zip(map(bytes, seen), actions.tolist(), strict=True))
        state.move(AGENT, games, actions[groups])
        _let_move(state, opponent, games)
    return book


def _best_tried(
    state: GuessWhoState, opponent: Actor, strategies: Sequence[Actor], seen: Array, groups: Ints
) -> Ints:
    """For each row of `seen`, the move that wins most when one of the strategies takes over."""
    setup, rows = state.setup, np.arange(len(seen))
    standing = setup.standing(seen).astype(np.float32)
    yeses = standing @ setup.answers.T
    smaller = np.minimum(yeses, standing.sum(axis=1, keepdims=True) - yeses)
    even = np.argsort(-smaller, axis=1, kind="stable")[:, :EVEN_QUESTIONS_TRIED]
    tried = np.zeros((len(seen), setup.action_count), np.bool_)
    tried[:, : setup.question_count][rows[:, None], even] = smaller[rows[:, None], even] > 0
    usual = [strategy.act(seen, no_draws) for strategy in strategies]
    for actions in usual:
        tried[rows, actions] = True

    wins = np.where(tried, 0, -1)
    games, actions = tried[groups].nonzero()
    for strategy in strategies:
        trial = copied(state, games)
        trial.move(AGENT, np.arange(len(games)), actions)
        play_out(trial, [(OPPONENT, opponent), (AGENT, strategy)])
        won = np.zeros_like(wins)
        np.add.at(won, (groups[games], actions), trial.winners == AGENT)
        wins[tried] = np.maximum(wins, won)[tried]
    if setup.official:
        names = wins[:, setup.question_count :]
        names[:] = 0
        np.add.at(names, (groups, state.characters[OPPONENT]), 1)
    return np.where(wins[rows, usual[0]] == wins.max(axis=1), usual[0], wins.argmax(axis=1))


def _repeats_itself(setup: GuessWhoSetup, opponent: Actor, strategy: Actor) -> bool:
    if isinstance(opponent.player, RandomAgent):
        return False
    once, again = every_deal(setup), every_deal(setup)
    for state in (once, again):
        play_out(state, [(OPPONENT, opponent), (AGENT, strategy)])
    return np.array_equal(once.rows, again.rows) and np.array_equal(once.winners, again.winners)
