"""The position that a person's answers give, and the questions that are left, ranked."""

from contextlib import suppress
from typing import Any

import numpy as np

from ...envs.arrays import Array
from ...envs.core.spec import GameSpec
from ...envs.errors import GuessGymError, quoted
from ...envs.guess_who.move_reader import MoveReader, find, joined
from ...envs.guess_who.setup import GuessWhoSetup
from ..advice import Advice, texts


def advise(
    game: GameSpec, position: object, yes: object = (), no: object = (), **arguments: Any
) -> tuple[Any, Array, Advice]:
    """The engine, the position as its observation, and the ranking."""
    if position is not None:
        raise GuessGymError(f"give the answers as yes and no, not as {quoted(position)}")
    engine = game.make_engine(1, {"opponent": None} | arguments)
    setup: GuessWhoSetup = engine.setup
    reader, labels = MoveReader(setup), setup.action_labels[: setup.simple_question_count]
    observation = np.zeros(setup.position_size, np.int8)
    fits: dict[str, Array] = {}
    for answer, given in (("yes", yes), ("no", no)):
        for text in texts(given):
            one_label = find(text, labels) is not None
            for one in [text] if one_label else filter(str.strip, text.split(",")):
                parts = reader.parts(one, labels)
                said = f"{answer} to “{' or '.join(labels[part] for part in parts)}”"
                fits[said] = setup.answers[parts].any(axis=0) == (answer == "yes")
                # Asked elsewhere, it may join more than this game's own questions can.
                with suppress(GuessGymError):
                    setup.asked(observation)[joined(setup, parts)] = 1
    if not np.all(list(fits.values()), axis=0).any():
        for said in list(fits):  # Leave only the answers that the contradiction needs.
            if not np.all([fit for other, fit in fits.items() if other != said], axis=0).any():
                del fits[said]
        raise GuessGymError(f"contradiction: nobody on the board answers {' and '.join(fits)}")
    setup.standing(observation)[:] = np.all(list(fits.values()), axis=0)
    setup.opponent_standing(observation)[:] = setup.own_character(observation)[0] = 1
    return engine, observation, rank(setup, observation)


def rank(setup: GuessWhoSetup, observation: Array) -> Advice:
    """The questions that split those standing, the most even first."""
    rows = np.flatnonzero(setup.standing(observation))
    yes, size, labels = setup.answers[:, rows].sum(axis=1).tolist(), len(rows), setup.action_labels
    moves = [
        {"move": labels[action], "action": action, "yes": count, "no": size - count}
        for action, count in sorted(enumerate(yes), key=lambda split: abs(2 * split[1] - size))
        if 0 < count < size
    ]
    return Advice(moves, [setup.board.names[row] for row in rows], "greedy")
