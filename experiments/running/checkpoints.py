"""Finds the files that a user's own training saved along the way."""

import glob
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ...agents.training.rounds import is_kept
from ...envs.errors import GuessGymError, quoted

_FIELD = re.compile(r"\{(steps|seed)\}")


class Checkpoint(NamedTuple):
    steps: int
    fields: dict[str, str]
    """What stands in its path for "steps" and "seed", with any leading zeros."""

    def filled(self, pattern: str) -> str:
        return _FIELD.sub(lambda field: self.fields.get(field[1], field[0]), pattern)


def find_checkpoints(pattern: Path, seeds: list[int] | None) -> dict[int | None, list[Checkpoint]]:
    """By seed and in order: all of a seed's, or twenty evenly spread that end with its last."""
    wildcards = _FIELD.sub("[0-9]*", glob.escape(str(pattern)))
    reader = _reader(str(pattern))
    found: dict[int | None, dict[int, Checkpoint]] = defaultdict(dict)
    for path in glob.glob(wildcards, include_hidden=True):  # noqa: PTH207 (it is absolute)
        if match := reader.fullmatch(path):
            fields = match.groupdict()
            seed = int(fields["seed"]) if "seed" in fields else None
            found[seed][int(fields["steps"])] = Checkpoint(int(fields["steps"]), fields)
    if not found:
        raise GuessGymError(f"no file matches the checkpoints {quoted(str(pattern))}")
    for seed in seeds or ():
        if seed not in found:
            raise GuessGymError(f"no checkpoint of seed {seed} matches {quoted(str(pattern))}")
    in_order = sorted(found, key=lambda seed: seed or 0)
    return {seed: _spread(found[seed]) for seed in seeds or in_order}


def _reader(pattern: str) -> re.Pattern[str]:
    """A field that is written twice must be the same both times."""
    text, *rest = _FIELD.split(pattern)
    parts, seen = [re.escape(text)], set()
    for field, text in zip(rest[::2], rest[1::2], strict=True):
        parts.append(f"(?P={field})" if field in seen else f"(?P<{field}>[0-9]+)")
        parts.append(re.escape(text))
        seen.add(field)
    return re.compile("".join(parts))


def _spread(by_steps: dict[int, Checkpoint]) -> list[Checkpoint]:
    in_order = [by_steps[steps] for steps in sorted(by_steps)]
    return [each for n, each in enumerate(in_order, 1) if is_kept(n, len(in_order))]
