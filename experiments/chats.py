"""An agent's games as chat-format JSON Lines, a turn a line."""

import inspect
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..envs.arrays import Array, Ints
from ..envs.core.engine import Options
from ..envs.core.players import play_out
from ..envs.core.spec import find_game
from ..envs.core.text import Dialogue, TextForm
from ..envs.errors import GuessGymError, one_of
from ..envs.storage import atomic_file
from ..envs.wrappers.tools import tool_text, tools_of
from .evaluation import Match, as_written, open_engine

Row = dict[str, Any]


class Written(NamedTuple):
    games: int
    turns: int
    played: str
    """The game and its arguments, in a line."""


def write_chats(
    agent: str,
    game: str,
    arguments: Options,
    episodes: int,
    seed: int,
    form: str,
    out: Path,
    report: Callable[[int, int], None],
    deterministic: bool | None = None,
) -> Written:
    """A game whose secret is not for training data, as a slur is not, is left out."""
    one_of("format", form, _FORMATS)
    spec = find_game(game)
    if "split" in spec.part("engine").argument_names():
        arguments = {"split": "train", **arguments}
        if arguments["split"] != "train":
            raise GuessGymError("chats are made from training words only, so split must be train")
    if out.exists() or not out.parent.is_dir():
        raise GuessGymError(f"{out} must be a new file in a folder that exists")
    engine = open_engine(spec, arguments, deterministic)
    match = Match(agent, engine, episodes, seed, deterministic=deterministic)
    games = turns = 0
    with atomic_file(out) as file:
        for numbers in match.spans():
            for rows in _games(match, numbers, form):
                file.writelines(json.dumps(row).encode() + b"\n" for row in rows)
                games += 1
                turns += len(rows)
            report(numbers.stop, episodes)
    return Written(games, turns, spec.caption(as_written(engine, arguments)))


def _games(match: Match, numbers: range, form: str) -> Iterator[list[Row]]:
    engine = match.deal(numbers)
    dialogue = Dialogue(engine)
    turns: list[list[tuple[str, int]]] = [[] for _ in numbers]

    def watch(live: Ints, seen: Array, actions: Ints) -> None:
        for game, observation, action in zip(live.tolist(), seen, actions.tolist(), strict=True):
            turns[game].append((dialogue.prompt(game, observation), action))
            dialogue.read(game, dialogue.form.reply_for(action))

    play_out(match.agent, engine, watch)
    for game, episode in enumerate(numbers):
        if dialogue.form.may_export(engine.secrets(game)):
            rows = _FORMATS[form](dialogue.form, turns[game])
            won = bool(engine.won[game])
            yield [row | {"episode": episode, "turn": n, "won": won} for n, row in enumerate(rows)]


def _message_rows(text: TextForm, turns: list[tuple[str, int]]) -> Iterator[Row]:
    for row in _completion_rows(text, turns):
        yield {"messages": row["prompt"] + row["completion"]}


def _completion_rows(text: TextForm, turns: list[tuple[str, int]]) -> Iterator[Row]:
    for prompt, action in turns:
        reply = {"role": "assistant", "content": text.reply_for(action)}
        yield {"prompt": [{"role": "user", "content": prompt}], "completion": [reply]}


def _tool_rows(text: TextForm, turns: list[tuple[str, int]]) -> Iterator[Row]:
    """Each prompt is the whole chat so far, as a model meets it in `tool_environment`."""
    methods = inspect.getmembers(tools_of(text), inspect.isfunction)
    tools = {name: _schema(method) for name, method in methods if not name.startswith("_")}
    chat: list[dict[str, Any]] = []
    speaker = {"role": "user"}
    for prompt, action in turns:
        chat = [*chat, speaker | {"content": tool_text(text, prompt, not chat)}]
        name, value = text.call_for(action)
        [parameter] = tools[name]["function"]["parameters"]["required"]
        call = {"type": "function", "function": {"name": name, "arguments": {parameter: value}}}
        reply = {"role": "assistant", "content": "", "tool_calls": [call]}
        yield {"prompt": chat, "completion": [reply], "tools": list(tools.values())}
        chat, speaker = [*chat, reply], {"role": "tool", "name": name}


_FORMATS = {"completion": _completion_rows, "messages": _message_rows, "tools": _tool_rows}


def _schema(tool: Callable[..., str]) -> dict[str, Any]:
    """As transformers writes it for a function of one text, from its docstring."""
    summary, _, _, argument = str(inspect.getdoc(tool)).splitlines()
    name, meaning = argument.strip().split(": ")
    properties = {name: {"type": "string", "description": meaning}}
    parameters = {"type": "object", "properties": properties, "required": [name]}
    function = {"name": tool.__name__, "description": summary, "parameters": parameters}
    return {"type": "function", "function": function | {"return": {"type": "string"}}}
