"""An agent's games as chat-format JSON Lines, a turn a line."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..envs.arrays import Array, Ints
from ..envs.core.engine import Options
from ..envs.core.players import play_out
from ..envs.core.spec import find_game
from ..envs.core.text import Dialogue
from ..envs.errors import GuessGymError
from ..envs.storage import atomic_file
from .evaluation import Match, open_engine


def write_chats(
    agent: str,
    game: str,
    arguments: Options,
    episodes: int,
    seed: int,
    out: Path,
    report: Callable[[int, int], None],
) -> int:
    """Gives the number of lines."""
    spec, lines = find_game(game), 0
    if "split" in spec.part("engine").argument_names():
        arguments = {"split": "train", **arguments}
        if arguments["split"] != "train":
            raise GuessGymError("chats are made from training words only, so split must be train")
    if out.exists() or not out.parent.is_dir():
        raise GuessGymError(f"{out} must be a new file in a folder that exists")
    match = Match(agent, open_engine(spec, arguments), episodes, seed)
    with atomic_file(out) as file:
        for numbers in match.spans():
            lines += len(turns := list(_turns(match, numbers)))
            file.writelines(json.dumps(turn).encode() + b"\n" for turn in turns)
            report(numbers.stop, episodes)
    return lines


def _turns(match: Match, numbers: range) -> Iterator[dict[str, Any]]:
    engine = match.deal(numbers)
    dialogue = Dialogue(engine)
    chats: list[list[list[dict[str, str]]]] = [[] for _ in numbers]

    def watch(live: Ints, seen: Array, actions: Ints) -> None:
        for game, observation, action in zip(live.tolist(), seen, actions.tolist(), strict=True):
            prompt, reply = dialogue.prompt(game, observation), dialogue.form.reply_for(action)
            dialogue.read(game, reply)
            chats[game].append(
                [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]
            )

    play_out(match.agent, engine, watch)
    for episode, chat, won in zip(numbers, chats, engine.won.tolist(), strict=True):
        for turn, messages in enumerate(chat):
            yield {"messages": messages, "episode": episode, "turn": turn, "won": won}
