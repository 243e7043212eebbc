"""Takes a training through its phases, validating and saving after every round."""

import hashlib
import json
import random
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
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
from ..loading.game_files import GAME_FILES
from ..loading.source import Source
from ..policies.archive import MOST_BYTES, SavedPolicy, read_policy, write_policy
from ..policies.metadata import Architecture, Metadata
from ..policies.network import Network
from ..policies.policy import Policy, read_source
from . import curve
from .checkpoint import Checkpoint, open_checkpoint
from .config import SELF, Reinforcement, TrainConfig
from .environments import Environments
from .phase import Phase
from .ppo import NativePPO
from .reinforcement import RLPhase
from .rounds import is_kept, keep_round
from .torch_network import PolicyModule, find_device, has_bfloat16, module_of, require_finite
from .warm_start import Imitate

Progress = Callable[[int, int], None]

POLICY = "policy.npz"
CHECKPOINT = "checkpoint.pt"
# Drawing takes as long as a round of a quick training.
_SECONDS_BETWEEN_PICTURES = 30


class Trainer:
    """Building one checks all that can be checked, before any file is written."""

    def __init__(
        self, config: TrainConfig, pinned: Mapping[str, str], old_rules: bool = False
    ) -> None:
        self._clock = time.process_time()
        self._config = config
        self._start: SavedPolicy | None = None
        torch.manual_seed(self._seed(0))
        self._envs = Environments(config, pinned, old_rules)
        self._module = self._first_module(pinned)
        self.phases = self._plan()
        inherited = [source.seen for source in (self._start, *self.phases) if source]
        self._seen = np.concatenate([self._envs.seen, *inherited])

    def run(self, out: Path, progress: Progress, keep_rounds: bool = False) -> Path:
        checkpoint = self._resumed(out)
        rows = checkpoint.curve
        if rows:
            self._clock -= rows[-1]["cpu_seconds"]
        else:
            rows.append(self._validate("start", 0, self._module))
            checkpoint.write(out / CHECKPOINT)
        if rows[-1]["steps"] < sum(phase.steps for phase in self.phases):
            self._train(out, checkpoint, progress, keep_rounds)
        self._write_best(out, rows)
        curve.write_table(out / "curve.csv", rows)
        curve.write_picture(out / "curve.png", rows, self._config.game)
        return out / POLICY

    def setup_check(self) -> Callable[[Any], object]:
        """Raises for a setup that the policy will not be able to play."""
        learning, metadata = self._envs.learning, self._metadata(self.phases, {})
        return partial(learning.trained_setup, metadata, origin="the policy to be trained")

    def _train(
        self, out: Path, checkpoint: Checkpoint, progress: Progress, keep_rounds: bool
    ) -> None:
        rows, drawn = checkpoint.curve, time.monotonic()
        total, before = sum(phase.steps for phase in self.phases), 0
        round_count = sum(len(phase.round_ends) for phase in self.phases)
        with curve.events(out / "tensorboard", rows[-1]["steps"]) as log:
            log(rows[-1])
            for number, phase in enumerate(self.phases, 1):
                if phase.name in checkpoint.states:
                    phase.restore(checkpoint.states[phase.name])
                for end in phase.round_ends:
                    if (start := rows[-1]["steps"] - before) >= end:
                        continue
                    torch.manual_seed(seed := self._seed(len(rows)))
                    tick = lambda done: progress(before + done, total)  # noqa: B023, E731
                    figures = phase.run_round(start, end, seed, tick)
                    rows.append(self._validate(phase.name, before + end, phase.module) | figures)
                    saved = self._saved(phase.module.arrays(), self.phases[:number], rows[-1])
                    if keep_rounds and is_kept(len(rows) - 1, round_count):
                        keep_round(out, saved)
                    if _best([row for row in rows if row["phase"] == phase.name]) is rows[-1]:
                        write_policy(out / f"{phase.name}.npz", saved)
                    log(rows[-1])
                    checkpoint.states[phase.name] = phase.state()
                    checkpoint.write(out / CHECKPOINT)
                    with suppress(PermissionError):  # Windows cannot replace a file that is open.
                        curve.write_table(out / "curve.csv", rows)
                        if time.monotonic() > drawn + _SECONDS_BETWEEN_PICTURES:
                            curve.write_picture(out / "curve.png", rows, self._config.game)
                            drawn = time.monotonic()
                before += phase.steps

    def _write_best(self, out: Path, rows: list[curve.Row]) -> None:
        """Unless it is there, whole and up to date. A policy to start from counts as a round."""
        best, spent = _best(rows if self._start else rows[1:]), rows[-1]["cpu_seconds"]
        with suppress(GuessGymError):
            written = read_policy(out / POLICY).metadata
            if written.cpu_seconds == spent and best["steps"] in (0, written.steps):
                return
        if self._start and best is rows[0]:
            saved = self._saved(self._start.weights, [], best)
        else:
            saved = read_policy(out / f"{best['phase']}.npz")
        metadata = saved.metadata.model_copy(update={"cpu_seconds": spent})
        write_policy(out / POLICY, saved._replace(metadata=metadata))

    def _first_module(self, pinned: Mapping[str, str]) -> PolicyModule:
        config, envs, device = self._config, self._envs, find_device(self._config.device)
        if config.start_from is None:
            architecture = config.network or Architecture()
            network = architecture.build(envs.setup, envs.learning)
        else:
            self._start = read_source(pinned.get(config.start_from, config.start_from), config.game)
            policy = Policy(envs.setup, self._start, config.start_from)
            if policy.trained_setup != envs.setup:
                raise GuessGymError(
                    f"start_from needs the rules that {config.start_from} was trained with, "
                    "as they decide the network's actions"
                )
            network = policy.network
        module = module_of(network, config.bfloat16 and has_bfloat16(device)).to(device)
        if self._start:
            module.load_arrays(self._start.weights)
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
                phases.append(Imitate(warm, module, envs, teacher))
        if config.rl or not warm:
            rl = config.rl or Reinforcement()
            kind: type[RLPhase] = NativePPO
            if rl.algorithm != "native-ppo":  # stable-baselines3 takes a second to import.
                from .sb3_phase import SB3Phase

                kind = SB3Phase
            temperature = rl.temperature or self._temperature(phases)
            copies = self._player if SELF in config.opponents else None
            phases.append(kind(rl, module, envs, temperature, copies))
        return phases

    def _seed(self, round_number: int) -> int:
        return int(np.random.SeedSequence([self._config.seed, round_number]).generate_state(1)[0])

    def _resumed(self, out: Path) -> Checkpoint:
        """The folder's checkpoint, if it is this training's or only had fewer steps to make."""
        checkpoint, settings = open_checkpoint(out / CHECKPOINT), self._config.portable()
        if checkpoint.curve and checkpoint.identity != self._identity(settings):
            first = out / f"{checkpoint.curve[1]['phase']}.npz"
            earlier = checkpoint.settings or read_policy(first).metadata.settings
            last = self.phases[-1].name.replace("-", "_")
            if (
                checkpoint.identity != self._identity(earlier)
                or _but_for_length(earlier, last) != _but_for_length(settings, last)
                or checkpoint.curve[-1]["steps"] > sum(phase.steps for phase in self.phases)
            ):
                raise GuessGymError(
                    f"{out} holds a training with another config or other data; choose another "
                    f"folder, or change only {last}.steps, upwards, and {last}.rounds"
                )
        checkpoint.identity, checkpoint.settings = self._identity(settings), settings
        return checkpoint

    def _identity(self, settings: Mapping[str, Any]) -> str:
        config, envs = self._config, self._envs
        stated = envs.learning.facts(envs.setup).values()
        facts = [fact.digest for fact in stated if hasattr(fact, "digest")]
        # The portable config leaves out what its other files and lists hold.
        for name, file in list(envs.game.part("engine").files.items())[len(facts) :]:
            if (given := config.env.get(name)) is not None:
                facts.append(file.load(given, config.env).digest)
        names = SELF, *envs.learning.own_teachers, *envs.game.agent_names()
        paths = [name for name in config.players() if name not in names and looks_like_a_path(name)]
        files = [Source.of(path).path for path in paths]
        facts += [*map(_digest, files), *sorted(map(_digest, envs.code_files))]
        facts += sorted(map(_digest, GAME_FILES.get(config.game, ())))
        facts += getattr(self._module.network, "code", {}).values()
        return hashlib.sha256(json.dumps([settings, facts]).encode()).hexdigest()

    def _validate(self, phase: str, steps: int, module: PolicyModule) -> curve.Row:
        require_finite(*module.parameters())
        figures = self._envs.validate(self._player(module.arrays()))
        spent = round(time.process_time() - self._clock, 1)
        return {"phase": phase, "steps": steps, "cpu_seconds": spent, **figures}

    def _player(self, weights: Mapping[str, Array]) -> Policy:
        return Policy(self._envs.setup, self._saved(weights, [], {}))

    def _saved(
        self, weights: Mapping[str, Array], done: list[Phase], row: curve.Row
    ) -> SavedPolicy:
        if isinstance(network := self._module.network, Network):
            weights = network.rounded(weights)
            # float16 keeps more digits than bfloat16 computed with, and halves the file.
            if self._config.bfloat16:
                weights = {name: weight.astype(np.float16) for name, weight in weights.items()}
        return SavedPolicy(self._metadata(done, row), dict(weights), self._seen)

    def _metadata(self, done: list[Phase], row: curve.Row) -> Metadata:
        config, network = self._config, self._module.network
        return Metadata(
            game=config.game,
            network=Architecture.of(network),
            code=getattr(network, "code", {}),
            method=self._method(done),
            chosen_against=self._envs.validated_against,
            temperature=self._temperature(done),
            seed=config.seed,
            steps=row.get("steps", 0),
            cpu_seconds=row.get("cpu_seconds"),
            settings=config.portable(),
            **self._envs.learning.facts(self._envs.setup),
        )

    def _method(self, done: list[Phase]) -> str:
        earlier = [self._start.metadata.method] if self._start else []
        return ", then ".join(earlier + [phase.method for phase in done])

    def _temperature(self, done: list[Phase]) -> float:
        earlier = self._start.metadata.temperature if self._start else 1.0
        return min([earlier, *(phase.next_temperature for phase in done)])


def _best(rows: list[curve.Row]) -> curve.Row:
    """Of equals the last, which has learned most."""
    return max(reversed(rows), key=lambda row: row["mean_reward"])


def _digest(path: str | Path) -> str:
    return hashlib.sha256(read_bytes(path, MOST_BYTES)).hexdigest()


def _but_for_length(settings: Mapping[str, Any], phase: str) -> Any:
    table = {**settings.get(phase, {}), "steps": None, "rounds": None}
    return json.loads(json.dumps({**settings, phase: table}))


@contextmanager
def private_globals(threads: int, device: str = "cpu") -> Iterator[None]:
    """Training draws from the global generators, so the caller's are put back after."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    threads_before, found = torch.get_num_threads(), find_device(device)
    cudnn = torch.backends.cudnn
    cudnn_before = cudnn.deterministic, cudnn.benchmark  # stable-baselines3 sets them as it seeds.
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng([] if found.type == "cpu" else [found], device_type=found.type):
            yield
    finally:
        torch.set_num_threads(threads_before)
        cudnn.deterministic, cudnn.benchmark = cudnn_before
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
