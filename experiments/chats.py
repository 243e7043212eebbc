"""An agent's games as chat-format JSON Lines, a turn a line."""

import inspect
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..envs.arrays import Array, Ints
from ..envs.core.engine import Options
from ..envs.core.players import play_out
from ..envs.core.spec import find_game
from ..envs.core.text import Dialogue, TextForm
from ..envs.errors import GuessGymError, one_of
from ..envs.storage import atomic_file
from ..envs.wrappers.tools import tool_text, tools_of
from .evaluation import Match, open_engine


def write_chats(
    agent: str,
    game: str,
    arguments: Options,
    episodes: int,
    seed: int,
    form: str,
    out: Path,
    report: Callable[[int, int], None],
) -> int:
    """Gives the number of lines."""
    one_of("format", form, ("completion", "messages", "tools"))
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
            lines += len(turns := list(_turns(match, numbers, form)))
            file.writelines(json.dumps(turn).encode() + b"\n" for turn in turns)
            report(numbers.stop, episodes)
    return lines


def _turns(match: Match, numbers: range, form: str) -> Iterator[dict[str, Any]]:
    engine = match.deal(numbers)
    dialogue = Dialogue(engine)
    games: list[list[tuple[str, int]]] = [[] for _ in numbers]

    def watch(live: Ints, seen: Array, actions: Ints) -> None:
        for game, observation, action in zip(live.tolist(), seen, actions.tolist(), strict=True):
            games[game].append((dialogue.prompt(game, observation), action))
            dialogue.read(game, dialogue.form.reply_for(action))

    play_out(match.agent, engine, watch)
    for episode, turns, won in zip(numbers, games, engine.won.tolist(), strict=True):
        rows = (_tool_rows if form == "tools" else _text_rows)(dialogue.form, turns)
        for turn, row in enumerate(rows):
            chat = {"messages": row["prompt"] + row["completion"]} if form == "messages" else row
            yield chat | {"episode": episode, "turn": turn, "won": won}


def _text_rows(text: TextForm, turns: list[tuple[str, int]]) -> Iterator[dict[str, Any]]:
    for prompt, action in turns:
        reply = {"role": "assistant", "content": text.reply_for(action)}
        yield {"prompt": [{"role": "user", "content": prompt}], "completion": [reply]}


def _tool_rows(text: TextForm, turns: list[tuple[str, int]]) -> Iterator[dict[str, Any]]:
    """Each prompt is the whole chat so far, as a model meets it in `tool_environment`."""
    tools = {n: _schema(f) for n, f in inspect.getmembers(tools_of(text), inspect.isfunction)}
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


def _schema(tool: Callable[..., str]) -> dict[str, Any]:
    """As transformers writes it for a function of one text, from its docstring."""
    summary, _, _, argument = str(inspect.getdoc(tool)).splitlines()
    name, meaning = argument.strip().split(": ")
    properties = {name: {"type": "string", "description": meaning}}
    parameters = {"type": "object", "properties": properties, "required": [name]}
    function = {"name": tool.__name__, "description": summary, "parameters": parameters}
    return {"type": "function", "function": function | {"return": {"type": "string"}}}
