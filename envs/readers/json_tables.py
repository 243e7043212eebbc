"""Reads the shapes that a table takes in JSON and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from ..errors import GuessGymError, a_few, quoted
from .table import YES_OR_NO, Row, Table, check_size

_SURROGATE = re.compile("[\ud800-\udfff]")
_NO = "-"  # It means no on a board, and is no word in a list.
_WRAPPERS = ("words", "characters", "data", "rows", "records")


class _Number(str):
    """As it was written, but without quotation marks."""

    __slots__ = ()


def json_table(text: str) -> Table:
    containers, commas = text.count("{") + text.count("["), text.count(",")
    check_size(commas if containers <= 2 else containers - 2, commas)
    try:
        return _table_in(_parse(text))
    except RecursionError:
        raise GuessGymError("the JSON is nested too deeply") from None


def _parse(text: str) -> Any:
    decoder = json.JSONDecoder(
        object_pairs_hook=_object,
        parse_int=_Number,
        parse_float=_Number,
        parse_constant=lambda _: None,  # NaN is how pandas writes a blank.
    )
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        with suppress(json.JSONDecodeError):  # JSON Lines.
            return [decoder.decode(line) for line in text.split("\n") if line.strip()]
        raise GuessGymError(f"line {error.lineno} is not valid JSON: {error.msg}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = dict(pairs)
    if len(content) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise GuessGymError(f"the key {quoted(key)} appears twice in one object")
    return content


def _all(values: Iterable[Any], kind: Any) -> bool:
    return all(isinstance(value, kind) for value in values)


def _table_in(content: Any) -> Table:
    if isinstance(content, dict):
        return _table_in_object(content)
    if not isinstance(content, list):
        raise GuessGymError(f"expected a JSON list or object, not {quoted(content)}")
    if _is_records(content):
        return _table(_records(content), True, _word_lists(content))
    if _all(content, list):
        return _table(content, None)
    return _table(([_entry(value)] for value in content), False)


def _entry(value: Any) -> str:
    """In quotes, true is a word. Bare, it is kept as something that cannot be played."""
    return f"<{_text(value)}>" if isinstance(value, bool) else _text(value)


def _table_in_object(content: dict[str, Any]) -> Table:
    nested: dict[str, Any] = {k: v for k, v in content.items() if isinstance(v, list | dict)}
    values = list(nested.values())
    if not nested:  # {"apple": 3}
        return _table(map(list, content.items()), False)
    if _all([content.get("columns"), content.get("data")], list) and _all(content["data"], list):
        return _table([content["columns"], *content["data"]], True)
    if len(nested) > 1 and any(key.lower() in ("name", "names", "word", "words") for key in nested):
        # {"name": ["Ada"], "hat": [1]}, or as pandas writes it, {"name": {"0": "Ada"}, ...}
        columns = [value if isinstance(value, dict) else dict(enumerate(value)) for value in values]
        if all(column.keys() == columns[0].keys() for column in columns):
            return _table([nested, *([c[row] for c in columns] for row in columns[0])], True)
    wrappers = [key for key in nested if key.lower() in _WRAPPERS or len(nested) == 1]
    wrappers = wrappers or [key for key, value in nested.items() if _is_records(value)]
    if len(wrappers) == 1:  # {"title": "Week 3", "words": []}
        return _table_in(content[wrappers[0]])
    if all(map(_is_records, values)) and len({frozenset(value[0]) for value in values}) == 1:
        return _table_in([record for value in values for record in value])  # {"pets": [{}], ...}
    if _all(content.values(), dict):  # {"Alex": {"hat": true}}
        rows = _records([{"name": key, **value} for key, value in nested.items()])
        only_lists = all(_all(value.values(), list) for value in values)
        inner = [pair for value in values for pair in value.items() if only_lists]
        return _table(rows, True, [*inner, *_word_lists(values)])
    if _all(content.values(), list):  # {"Alex": ["hat"]}
        rows = _records([{"name": key, "traits": value} for key, value in nested.items()])
        return _table(rows, True, [*nested.items(), *_word_lists(nested)])
    raise GuessGymError(f"cannot tell which of {a_few(nested)} holds the data; keep only one")


def _word_lists(content: Any, group: str = "") -> Iterator[tuple[str, Any]]:
    """[{"topic": "fruit", "words": []}] at any depth, and [{"word": "fig"}] inside a group."""
    for record in content if isinstance(content, list) else [content]:
        if not isinstance(record, dict):
            continue
        own = {key.lower(): value for key, value in record.items()}
        if isinstance(own.get("words"), list) and not _is_records(own["words"]):
            yield group or "words", own["words"]
        elif "word" not in own:
            for key, value in record.items():
                yield from _word_lists(value, key)
        elif group and isinstance(content, list):
            yield group, [own["word"]]


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and _all(value, dict)


def _records(records: list[dict[str, Any]]) -> Iterator[list[Any]]:
    lists: dict[str, list[list[Any]]] = {}
    for record in records:
        for key, value in record.items():
            if _is_records(value) and all(len(pair) == 2 and "value" in pair for pair in value):
                # [{"key": "hat", "value": "yes"}], whatever the first is called.
                pairs = [(_text(p[k]), p["value"]) for p in value for k in p.keys() - {"value"}]
                record[key] = _object(pairs)
            elif isinstance(value, list):
                lists.setdefault(key, []).append(value)
    by_position = {key for key, values in lists.items() if _are_values(values)}
    flat = [_flatten(record, by_position) for record in records]
    keys = list(dict.fromkeys(key for record in flat for key in record))
    check_size(len(flat), len(flat) * len(keys))
    # A list of answers that stops short has lost one, and nobody can say which.
    named = [key for key in keys if key.rpartition(" ")[0] not in by_position]
    absent = {key: _NO for key in named if _is_yes_or_no(key, flat)}
    yield keys
    for record in flat:
        yield [record.get(key, absent.get(key)) for key in keys]


def _is_yes_or_no(key: str, records: list[dict[str, Any]]) -> bool:
    """Whether all its values are answers. If a null is among them, it is a blank as elsewhere."""
    return all(_text(record[key]).lower() in YES_OR_NO for record in records if key in record)


def _are_values(lists: list[list[Any]]) -> bool:
    """Whether they give a value a position, as [1, 0] does, and do not name what is true."""
    members = {_text(member).lower() for each in lists for member in each} - {""}
    numbers = len(set(map(len, lists))) == 1 and _Number in map(type, chain(*lists))
    return numbers or members <= YES_OR_NO or not members.isdisjoint(("true", "false"))


def _flatten(record: dict[str, Any], by_position: set[str]) -> dict[str, Any]:
    """The keys of an inner object become columns, and so do a list's members or positions."""
    if _all(record.values(), str):
        return record
    pairs: list[tuple[str, Any]] = []
    for key, value in record.items():
        prefix = "" if key.lower() in ("traits", "attributes", "features") else f"{key} "
        if isinstance(value, dict):
            pairs += [(prefix + inner, cell) for inner, cell in value.items()]
        elif not isinstance(value, list):
            pairs.append((key, value))
        elif key in by_position:
            pairs += [(f"{key} {position}", cell) for position, cell in enumerate(value, 1)]
        else:
            pairs += [(prefix + member, True) for member in dict.fromkeys(map(_text, value))]
    return _object(pairs)


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise GuessGymError(f"expected a single value, not {quoted(value)}")
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    if _SURROGATE.search(value):
        raise GuessGymError(f"{quoted(value)} is not valid Unicode")
    return value.strip()


def _table(
    rows: Iterable[Iterable[Any]], headed: bool | None, lists: Iterable[tuple[str, Any]] = ()
) -> Table:
    """`lists` are what may be words in groups, by the group's name."""
    groups: dict[str, list[str]] = {}
    for name, members in lists:
        if _all(members, str | bool | None):
            groups.setdefault(name, []).extend(map(_entry, members))
    texts = enumerate((list(map(_text, values)) for values in rows), 0 if headed else 1)
    filled = (Row(number, cells) for number, cells in texts if any(cells))
    return Table("JSON", filled, headed, typed=True, groups=groups)
