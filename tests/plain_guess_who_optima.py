"""Guess Who by unpruned search over plain sets, for the solvers to be checked against."""

from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np

from guessgym.baselines.guess_who import Equilibrium


def _noted(player, asked, action):
    """`equilibrium` asks only useful questions, and its many ways to a set would take too long."""
    return asked if isinstance(player, Equilibrium) else asked | {action}


class Plain:
    def __init__(self, setup):
        self.setup = setup
        self.everyone = frozenset(range(len(setup.board)))
        self.questions = [frozenset(np.flatnonzero(row).tolist()) for row in setup.answers]
        labels = zip(setup.action_labels, enumerate(self.questions), strict=False)
        self.traits = [question for label, question in labels if "name after" not in label]
        for name in ("tree_cost", "race", "chances", "_duel", "_reply", "_alone"):
            setattr(self, name, cache(getattr(self, name)))

    def left(self, standing, question, secret):
        yes = self.questions[question]
        return standing & yes if secret in yes else standing - yes

    def tree_costs(self, standing):
        return {
            question: len(standing) + self.tree_cost(yes) + self.tree_cost(standing - yes)
            for question, trait in self.traits
            if (yes := standing & trait) and yes != standing
        }

    def tree_cost(self, standing):
        return min(self.tree_costs(standing).values(), default=0)

    def race_moves(self, mine, theirs):
        """The mover's chance after each useful action."""
        chances = {}
        for question, yes in enumerate(self.questions):
            if mine & yes and mine - yes:
                parts = (mine & yes, mine - yes)
                chances[question] = sum(
                    Fraction(len(part), len(mine)) * (1 - self.race(theirs, part)) for part in parts
                )
        if self.setup.official:
            chances[len(self.questions) + min(mine)] = Fraction(1, len(mine))
        return chances

    def race(self, mine, theirs):
        if len(theirs) == 1 and not self.setup.official:
            return 0
        return max(self.race_moves(mine, theirs).values())

    def observation(self, mine, theirs, own=0, asked=()):
        size = len(self.everyone)
        flags = np.zeros(self.setup.observation_space.shape, np.int8)
        for offset, members in enumerate([mine, theirs, [own], asked]):
            flags[[offset * size + member for member in members]] = 1
        return flags

    def chances(self, player, *sheet):
        """Of each action that the player may take."""
        observation = self.observation(*sheet)
        if getattr(player, "sampled", False):
            chances = enumerate(player.probabilities(observation))
            return {action: chance for action, chance in chances if chance}
        return {int(player.predict(observation[None])[0][0]): 1}

    def act(self, player, *sheet):
        return list(self.chances(player, *sheet))

    def win_chance(self, first, second):
        """The first mover's, for players who always finish."""
        start = self.everyone, frozenset()
        deals = list(product(self.everyone, repeat=2))
        wins = sum(self._duel((first, a, *start), (second, b, *start)) for a, b in deals)
        return wins / len(deals)

    def _duel(self, mover, waiter):
        (player, own, mine, asked), (_, secret, theirs, _) = mover, waiter
        total = 0
        for action, chance in self.chances(player, mine, theirs, own, asked).items():
            if action >= len(self.questions):
                total += chance * (action - len(self.questions) == secret)
                continue
            left = self.left(mine, action, secret)
            won = len(left) == 1 and not self.setup.official
            total += chance * (
                won or 1 - self._duel(waiter, (player, own, left, _noted(player, asked, action)))
            )
        return total

    def most_wins(self, opponent, my_turn):
        """For a player who also sees the opponent's questions, if it ignores its own character."""
        start = self.everyone, self.everyone, frozenset()
        wins = sum(self._reply(opponent, own, my_turn, *start) for own in self.everyone)
        return wins / len(self.everyone) ** 2

    def values(self, opponent, mine, theirs, own):
        """The expected reward of each action, and last of a wasted turn."""
        official, everyone, count = self.setup.official, sorted(self.everyone), len(mine)
        splits = [*([mine & yes, mine - yes] for yes in self.questions), [mine]]
        if opponent is None:
            asking = [-1 - sum(map(self._alone, parts)) / count for parts in splits]
            naming = [((name in mine) / count - 1) * self.setup.turn_limit for name in everyone]
        elif len(theirs) == 1 and not official:
            return [-1] * len(splits)
        else:
            wins = (
                sum(
                    self._reply(opponent, own, False, part, theirs, frozenset())
                    for part in parts
                    if part
                )
                for parts in splits
            )
            asking = [2 * won / count - 1 for won in wins]
            naming = [2 * (name in mine) / count - 1 for name in everyone]
        return [*asking[:-1], *naming * official, asking[-1]]

    def _alone(self, mine):
        parts = (mine & yes for yes in self.questions)
        costs = (self._alone(yes) + self._alone(mine - yes) for yes in parts if yes and yes != mine)
        return min((len(mine) + cost for cost in costs), default=0)

    def _reply(self, opponent, own, my_turn, mine, theirs, asked):
        """How many of my standing characters I win against."""
        official = self.setup.official
        if my_turn:
            after = [
                sum(
                    self._reply(opponent, own, False, part, theirs, asked) for part in parts if part
                )
                for parts in ((mine & yes, mine - yes) for yes in self.questions)
            ]
            return max(*after, int(official))
        if len(mine) == 1 and not official:
            return 1
        wins = 0
        for action, chance in self.chances(opponent, theirs, mine, 0, asked).items():
            if action >= len(self.questions):
                wins += chance * len(mine) * (action - len(self.questions) != own)
                continue
            left = self.left(theirs, action, own)
            if official or len(left) > 1:
                wins += chance * self._reply(
                    opponent, own, True, mine, left, _noted(opponent, asked, action)
                )
        return wins
