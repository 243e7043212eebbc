"""Makes the shipped equilibria or plans again: run it with `python -m`, in a checkout."""

import argparse
import shutil
from collections.abc import Iterator

import numpy as np

from ....envs.hangman.setup import DEFAULT_LIVES, hangman_setup
from ....envs.hangman.words import WordList, with_lengths
from . import equilibrium, plans
from .records import SHIPPED
from .search import Goal

# Each list and split, with how many times the usual effort its equilibria get.
EFFORTS = {("common", "all"): 2, ("brown", "all"): 4, ("brown", "train"): 1, ("common", "train"): 1}
GOALS = Goal(DEFAULT_LIVES), Goal(DEFAULT_LIVES, for_wins=True)


def shipped_lists() -> Iterator[tuple[str, WordList, int]]:
    """The words of each length, with a label and their effort. Two splits may share them."""
    seen = set()
    for (name, split), times in EFFORTS.items():
        known = hangman_setup(name, split).known
        for length in np.unique(known.lengths).tolist():
            words = with_lengths(known, length, length)
            if words.digest not in seen:
                seen.add(words.digest)
                yield f"{name}, {split}, {length} letters", words, times


def build_equilibria() -> None:
    for label, words, times in shipped_lists():
        found = equilibrium.solve(words, times)
        equilibrium.record_of(words).ship(found)
        print(f"{label}: {found[0]:.4f} to {found[1]:.4f}")


def build_plans() -> None:
    for label, words, _ in shipped_lists():
        for goal in GOALS:
            plan = plans.solve_opening(words, None, None, goal)
            plans.record_of(words, None, None, goal).ship(plan.stored())
            counted = "words lost" if goal.for_wins else "mistakes"
            print(f"{label}: {plan.lower} to {plan.upper} {counted}")


if __name__ == "__main__":
    builders = {"equilibrium": build_equilibria, "plan": build_plans}
    parser = argparse.ArgumentParser()
    parser.add_argument("kind", choices=builders)
    kind = parser.parse_args().kind
    shutil.rmtree(SHIPPED / kind, ignore_errors=True)
    builders[kind]()
