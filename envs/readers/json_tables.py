"""Reads the shapes that a table takes in JSON and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from ..errors import GuessGymError, a_few, quoted
from .table import YES_OR_NO, Row, Table, check_size

_SURROGATE = re.compile("[\ud800-\udfff]")
_WRAPPERS = ("words", "characters", "data", "rows", "records")


class _Number(str):
    """As it was written, but without quotation marks."""

    __slots__ = ()


class _Shape(NamedTuple):
    rows: Iterable[list[Any]]
    headed: bool | None
    """Whether the first row is a header."""
    lists: Iterable[tuple[str, Any]] = ()
    """What may be words in groups, by the group's name."""


def json_table(text: str) -> Table:
    containers, commas = text.count("{") + text.count("["), text.count(",")
    check_size(commas if containers <= 2 else containers - 2, commas)
    groups: dict[str, list[str]] = {}
    try:
        rows, headed, lists = _shape(_parse(text))
        for name, members in lists:
            if isinstance(members, list) and _all(members, str):
                groups.setdefault(name, []).extend(map(_text, members))
    except RecursionError:
        raise GuessGymError("the JSON is nested too deeply") from None
    return Table("JSON", _as_text(rows, headed), headed, typed=True, groups=groups)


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


def _shape(content: Any) -> _Shape:
    if isinstance(content, dict):
        return _object_shape(content)
    if not isinstance(content, list):
        raise GuessGymError(f"expected a JSON list or object, not {quoted(content)}")
    if content and _all(content, dict):
        return _Shape(_records(content), True, _word_lists(content))
    if _all(content, list):
        return _Shape(content, None)
    # In quotes it would be a word; bare, it is kept as something that cannot be played.
    cells = (f"<{_text(value)}>" if isinstance(value, bool) else value for value in content)
    return _Shape(([cell] for cell in cells), False)


def _object_shape(content: dict[str, Any]) -> _Shape:
    nested: dict[str, Any] = {
        key: value for key, value in content.items() if isinstance(value, list | dict)
    }
    values = list(nested.values())
    if not nested:  # {"apple": 3}
        return _Shape(map(list, content.items()), False)
    if _all([content.get("columns"), content.get("data")], list) and _all(content["data"], list):
        return _Shape([content["columns"], *content["data"]], True)
    if len(nested) > 1 and any(key.lower() in ("name", "names", "word", "words") for key in nested):
        if _all(values, list) and len(set(map(len, values))) == 1:  # {"name": [], "hat": []}
            return _Shape([list(nested), *map(list, zip(*values, strict=True))], True)
        if _all(values, dict) and all(value.keys() == values[0].keys() for value in values):
            indexed = ([value[index] for value in values] for index in values[0])
            return _Shape([list(nested), *indexed], True)
    wrappers = [key for key in nested if key.lower() in _WRAPPERS or len(nested) == 1]
    wrappers = wrappers or [key for key, value in nested.items() if _is_records(value)]
    if len(wrappers) == 1:  # {"title": "Week 3", "words": []}
        return _shape(content[wrappers[0]])
    if all(map(_is_records, values)) and len({frozenset(value[0]) for value in values}) == 1:
        return _shape([record for value in values for record in value])  # {"pets": [{}], ...}
    if len(nested) == len(content) and _all(values, dict):  # {"Alex": {"hat": true}}
        rows = _records([{"name": key, **value} for key, value in nested.items()])
        only_lists = all(_all(value.values(), list) for value in values)
        inner = [pair for value in values for pair in value.items() if only_lists]
        return _Shape(rows, True, [*inner, *_word_lists(values)])
    if len(nested) == len(content) and _all(values, list):  # {"Alex": ["hat"]}
        rows = _records([{"name": key, "traits": value} for key, value in nested.items()])
        return _Shape(rows, True, [*nested.items(), *_word_lists(nested)])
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
                record[key] = _object([_key_and_value(**pair) for pair in value])
            elif isinstance(value, list):
                lists.setdefault(key, []).append(value)
    by_position = {key for key, values in lists.items() if _are_values(values)}
    flat = [_flatten(record, by_position) for record in records]
    keys = list(dict.fromkeys(key for record in flat for key in record))
    check_size(len(flat), len(flat) * len(keys))
    yield keys
    for record in flat:
        yield [record.get(key) for key in keys]


def _key_and_value(value: Any, **key: Any) -> tuple[str, Any]:
    """{"key": "hat", "value": "yes"}, whatever the first is called."""
    return _text(*key.values()), value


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


def _as_text(rows: Iterable[list[Any]], headed: bool | None) -> Iterator[Row]:
    for number, values in enumerate(rows, 0 if headed else 1):
        check_size(number)
        if any(cells := [_text(value) for value in values]):
            yield Row(number, cells)
