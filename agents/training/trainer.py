"""Takes a training through its phases, validating and saving after every round."""

import hashlib
import json
import random
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch

from ...envs.arrays import Array
from ...envs.errors import GuessGymError
from ...envs.readers.text import read_bytes
from ...envs.storage import looks_like_a_path
from ..policies.archive import MOST_BYTES, SavedPolicy, read_policy, write_policy
from ..policies.metadata import Architecture, Metadata, seen_in
from ..policies.policy import Policy, read_source
from . import curve
from .checkpoint import open_checkpoint
from .config import SELF, Reinforcement, TrainConfig
from .environments import Environments
from .phase import Phase
from .reinforcement import RLPhase
from .torch_network import TorchNetwork, has_bfloat16, require_finite
from .warm_start import Imitate

Progress = Callable[[int, int], None]

POLICY = "policy.npz"
CHECKPOINT = "checkpoint.pt"
# Scores learned from words estimate which letters are there; as a policy they are far too flat.
_AFTER_WORDS_TEMPERATURE = 0.1


class Trainer:
    """Building one checks all that can be checked, before any file is written."""

    def __init__(self, config: TrainConfig) -> None:
        self._clock = time.process_time()
        self._config = config
        self._envs = Environments(config)
        self._seen = seen_in(self._envs.setup)
        self._earlier_methods: list[str] = []
        torch.manual_seed(self._seed(0))
        self._module = self._first_network()
        self._phases = self._plan()

    def run(self, out: Path, progress: Progress) -> Path:
        checkpoint = open_checkpoint(out / CHECKPOINT, self._identity())
        rows = checkpoint.curve
        if rows:
            self._clock -= rows[-1]["cpu_seconds"]
        else:
            rows.append(self._validate("start", 0, self._module))
            checkpoint.write(out / CHECKPOINT)
        total, before = sum(phase.steps for phase in self._phases), 0
        for phase in self._phases:
            if phase.name in checkpoint.states:
                phase.restore(checkpoint.states[phase.name])
            for start, end in zip([0, *phase.round_ends], phase.round_ends, strict=False):
                if before + end <= rows[-1]["steps"]:
                    continue
                phase.run_round(
                    start,
                    end,
                    self._seed(len(rows)),
                    lambda done: progress(before + done, total),  # noqa: B023
                )
                rows.append(self._validate(phase.name, before + end, phase.module))
                if _best([row for row in rows if row["phase"] == phase.name]) is rows[-1]:
                    saved = self._saved(phase.module.arrays(), phase, rows[-1])
                    write_policy(out / f"{phase.name}.npz", saved)
                self._write_curve(out, rows)
                checkpoint.states[phase.name] = phase.state()
                checkpoint.write(out / CHECKPOINT)
            before += phase.steps
        if not (out / "curve.csv").exists():
            self._write_curve(out, rows)
        if not (out / POLICY).exists():
            best = read_policy(out / f"{_best(rows[1:])['phase']}.npz")
            whole_time = best.metadata.model_copy(update={"cpu_seconds": rows[-1]["cpu_seconds"]})
            write_policy(out / POLICY, best._replace(metadata=whole_time))
        return out / POLICY

    def home_check(self) -> Callable[[Any], object]:
        """Raises for a setup that the policy will not be able to play."""
        metadata = self._saved({}, self._phases[-1], {}).metadata
        return partial(self._envs.learning.home, metadata, origin="the policy to be trained")

    def _write_curve(self, out: Path, rows: list[curve.Row]) -> None:
        curve.write_table(out / "curve.csv", rows)
        curve.write_picture(out / "curve.png", rows, self._config.game)

    def _first_network(self) -> TorchNetwork:
        config, setup = self._config, self._envs.setup
        learning = self._envs.learning
        bfloat16 = config.bfloat16 and has_bfloat16()
        if config.start_from is None:
            return TorchNetwork((config.network or Architecture()).build(setup, learning), bfloat16)
        saved = read_source(config.start_from, config.game)
        if Policy(setup, saved, config.start_from).home != setup:
            raise GuessGymError(
                f"start_from needs the rules that {config.start_from} was "
                "trained with, as they decide the network's actions"
            )
        module = TorchNetwork(saved.metadata.network.build(setup, learning), bfloat16)
        module.load_arrays(saved.weights)
        self._seen = np.concatenate([self._seen, saved.seen])
        self._earlier_methods = [saved.metadata.method]
        return module

    def _plan(self) -> list[Phase]:
        config, envs, module = self._config, self._envs, self._module
        phases: list[Phase] = []
        if warm := config.warm_start:
            teacher = warm.teacher or envs.learning.teacher or envs.game.reference
            if teacher is None:
                raise GuessGymError(f"{config.game} has no default warm_start.teacher; name one")
            if teacher in envs.learning.own_teachers:
                phases.append(resolve_name(envs.learning.own_teachers[teacher])(warm, module, envs))
            else:
                phases.append(Imitate(warm, module, envs, teacher, Path(teacher).name))
        if config.rl or not warm:
            methods = self._earlier_methods + [phase.method for phase in phases]
            after_words = any("(words)" in method for method in methods)
            temperature = _AFTER_WORDS_TEMPERATURE if after_words else 1.0
            copies = self._player if SELF in config.opponents else None
            phases.append(RLPhase(config.rl or Reinforcement(), module, envs, temperature, copies))
        return phases

    def _seed(self, round_number: int) -> int:
        return int(np.random.SeedSequence([self._config.seed, round_number]).generate_state(1)[0])

    def _identity(self) -> str:
        config, envs = self._config, self._envs
        stated = envs.learning.facts(envs.setup).values()
        facts = [fact.digest for fact in stated if hasattr(fact, "digest")]
        # The portable config leaves out what its other files and lists hold.
        for name, file in list(envs.game.part("engine").files.items())[len(facts) :]:
            if (given := config.env.get(name)) is not None:
                facts.append(file.load(given).digest)
        files = [name for name in config.players() if looks_like_a_path(name)]
        facts += [hashlib.sha256(read_bytes(path, MOST_BYTES)).hexdigest() for path in files]
        return hashlib.sha256(json.dumps([config.portable(), facts]).encode()).hexdigest()

    def _validate(self, phase: str, steps: int, module: TorchNetwork) -> curve.Row:
        require_finite(*module.parameters())
        figures = self._envs.validate(self._player(module.arrays()))
        spent = round(time.process_time() - self._clock, 1)
        return {"phase": phase, "steps": steps, "cpu_seconds": spent, **figures}

    def _player(self, weights: Mapping[str, Array]) -> Policy:
        return Policy(self._envs.setup, self._saved(weights, self._phases[0], {}))

    def _saved(self, weights: Mapping[str, Array], last: Phase, row: curve.Row) -> SavedPolicy:
        config = self._config
        phases = self._phases[: self._phases.index(last) + 1]
        metadata = Metadata.model_validate(
            {
                "game": config.game,
                "network": Architecture.of(self._module.network),
                "method": ", then ".join(self._earlier_methods + [p.method for p in phases]),
                "seed": config.seed,
                "steps": row.get("steps", 0),
                "cpu_seconds": row.get("cpu_seconds"),
                "settings": config.portable(),
                **self._envs.learning.facts(self._envs.setup),
            }
        )
        # float16 keeps more digits than bfloat16 computed with, and halves the file.
        dtype = np.float16 if config.bfloat16 else np.float32
        return SavedPolicy(metadata, {k: w.astype(dtype) for k, w in weights.items()}, self._seen)


def _best(rows: list[curve.Row]) -> curve.Row:
    """Of equals the last, which has learned most."""
    return max(reversed(rows), key=lambda row: row["mean_reward"])


@contextmanager
def private_globals(threads: int) -> Iterator[None]:
    """stable-baselines3 draws from the global generators, so the caller's are put back after."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    threads_before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads_before)
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
