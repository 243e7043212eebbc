"""Takes a training through its phases, validating and saving after every round."""

import random
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch

from ...envs.arrays import Array
from ...envs.errors import GuessGymError
from ..policies.archive import SavedPolicy, read_policy, write_policy
from ..policies.metadata import Architecture, Metadata
from ..policies.network import Network
from ..policies.policy import Policy, read_source
from ..policies.torch_modules import PolicyModule
from . import curve
from .checkpoint import Checkpoint
from .config import SELF, Reinforcement, TrainConfig, WarmStart
from .environments import Environments
from .identity import Identity
from .phase import Phase
from .ppo import NativePPO
from .reinforcement import RLPhase
from .rounds import is_kept, keep_round
from .torch_network import find_device, has_bfloat16, module_of, require_finite
from .warm_start import Imitate

Progress = Callable[[int, int], None]
Weights = Mapping[str, Array]

POLICY = "policy.npz"
CHECKPOINT = "checkpoint.pt"


class Trainer:
    """Building one checks all that can be checked, before any file is written."""

    def __init__(self, config: TrainConfig, old_rules: bool = False) -> None:
        """`old_rules` is that of the checkpoint that it will go on from."""
        self._clock = time.process_time()
        self._config = config
        torch.manual_seed(self._seed(0))
        self._envs = Environments(config, old_rules)
        self._start = read_source(config.start_from, config.game) if config.start_from else None
        plays_itself = SELF in config.opponents and not old_rules
        self._sampled = plays_itself or bool(self._start and self._start.metadata.sampled)
        self._module = self._first_module()
        self.phases: list[Phase] = []
        if config.warm_start:
            self.phases.append(self._warm_start(config.warm_start))
        if config.rl or not config.warm_start:
            self.phases.append(self._reinforcement(config.rl or Reinforcement()))
        self._steps = sum(phase.steps for phase in self.phases)
        inherited = [source.seen for source in (self._start, *self.phases) if source]
        self._seen = np.concatenate([self._envs.seen, *inherited])

    def run(
        self, out: Path, checkpoint: Checkpoint, progress: Progress, keep_rounds: bool = False
    ) -> Path:
        """Go on from the checkpoint of the folder `out`."""
        identity = Identity(self._config, self._envs, self._module.network)
        identity.claim(checkpoint, out, self._steps)
        rows = checkpoint.curve
        if rows:
            self._clock -= rows[-1]["cpu_seconds"]
        else:
            rows.append(self._validate("start", 0, self._module, []))
            if keep_rounds:
                keep_round(out, self._saved(self._module.arrays(), [], rows[0]))
            checkpoint.write(out / CHECKPOINT)
        if rows[-1]["steps"] < self._steps:
            identity.require_same_players(checkpoint, out)
            self._train(out, checkpoint, progress, keep_rounds)
        self._write_best(out, checkpoint, identity)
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
        rows = checkpoint.curve
        round_count = sum(len(phase.round_ends) for phase in self.phases)
        with curve.Log(out, rows, self._config.game) as log:
            for phase, saved in self._rounds(checkpoint, progress):
                if keep_rounds and is_kept(len(rows) - 1, round_count):
                    keep_round(out, saved)
                if _best([row for row in rows if row["phase"] == phase.name]) is rows[-1]:
                    write_policy(out / f"{phase.name}.npz", saved)
                log.add_event()
                checkpoint.states[phase.name] = phase.state()
                checkpoint.write(out / CHECKPOINT)
                log.refresh_files()

    def _rounds(
        self, checkpoint: Checkpoint, progress: Progress
    ) -> Iterator[tuple[Phase, SavedPolicy]]:
        """Play the rounds that are left. Each adds a row to the curve, and gives its policy."""
        rows, before = checkpoint.curve, 0

        def tick(steps: int) -> None:
            progress(before + steps, self._steps)

        for number, phase in enumerate(self.phases, 1):
            done = self.phases[:number]
            if phase.name in checkpoint.states:
                phase.restore(checkpoint.states[phase.name])
            for end in phase.round_ends:
                start = rows[-1]["steps"] - before
                if start >= end:
                    continue
                seed = self._seed(len(rows))
                torch.manual_seed(seed)
                losses = phase.run_round(start, end, seed, tick)
                rows.append(self._validate(phase.name, before + end, phase.module, done) | losses)
                yield phase, self._saved(phase.module.arrays(), done, rows[-1])
            before += phase.steps

    def _write_best(self, out: Path, checkpoint: Checkpoint, identity: Identity) -> None:
        """Unless it is there, whole and up to date. A policy to start from counts as a round."""
        rows = checkpoint.curve
        best, spent = _best(rows if self._start else rows[1:]), rows[-1]["cpu_seconds"]
        with suppress(GuessGymError):
            written = read_policy(out / POLICY).metadata
            if written.cpu_seconds == spent and best["steps"] in (0, written.steps):
                return
        if self._start and best is rows[0]:
            identity.require_same_players(checkpoint, out)
            saved = self._saved(self._start.weights, [], best)
        else:
            saved = read_policy(out / f"{best['phase']}.npz")
        metadata = saved.metadata.model_copy(update={"cpu_seconds": spent})
        write_policy(out / POLICY, saved._replace(metadata=metadata))

    def _first_module(self) -> PolicyModule:
        config, envs = self._config, self._envs
        device = find_device(config.device)
        if self._start is None:
            architecture = config.network or Architecture()
            network = architecture.build(envs.setup, envs.learning)
        else:
            policy = Policy(envs.setup, self._start, str(config.start_from))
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

    def _warm_start(self, settings: WarmStart) -> Phase:
        envs, teacher = self._envs, self._envs.teacher_name()
        if teacher not in envs.learning.own_teachers:
            return Imitate(settings, self._module, envs, teacher)
        kind: Callable[..., Phase] = resolve_name(envs.learning.own_teachers[teacher])
        return kind(settings, self._module, envs)

    def _reinforcement(self, settings: Reinforcement) -> Phase:
        kind: type[RLPhase] = NativePPO
        if settings.algorithm != "native-ppo":  # stable-baselines3 takes a second to import.
            from .sb3_phase import SB3Phase

            kind = SB3Phase

        def as_opponent(weights: Weights) -> Policy:
            return self._player(weights, self.phases)

        temperature = settings.temperature or self._temperature(self.phases)
        copies = as_opponent if SELF in self._config.opponents else None
        return kind(settings, self._module, self._envs, temperature, copies)

    def _seed(self, round_number: int) -> int:
        return int(np.random.SeedSequence([self._config.seed, round_number]).generate_state(1)[0])

    def _validate(
        self, name: str, steps: int, module: PolicyModule, done: list[Phase]
    ) -> curve.Row:
        require_finite(*module.parameters())
        figures = self._envs.validate(self._player(module.arrays(), done))
        spent = round(time.process_time() - self._clock, 1)
        return {"phase": name, "steps": steps, "cpu_seconds": spent, **figures}

    def _player(self, weights: Weights, done: list[Phase]) -> Policy:
        return Policy(self._envs.setup, self._saved(weights, done, {}))

    def _saved(self, weights: Weights, done: list[Phase], row: curve.Row) -> SavedPolicy:
        """`done` is the phases that made these weights, the last perhaps in part."""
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
            validated_on=self._envs.validated_on,
            temperature=self._temperature(done),
            sampled=self._sampled,
            sampling_temperature=self._sampling_temperature(done),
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

    def _sampling_temperature(self, done: list[Phase]) -> float | None:
        if done:
            return done[-1].sampling_temperature
        return self._start.metadata.sampling_temperature if self._start else 1.0


def _best(rows: list[curve.Row]) -> curve.Row:
    """Of equals the last, which has learned most."""
    return max(reversed(rows), key=lambda row: row["mean_reward"])


@contextmanager
def private_globals(threads: int, device: str = "cpu") -> Iterator[None]:
    """Training draws from the global generators, so the caller's are put back after."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    threads_before, found = torch.get_num_threads(), find_device(device)
    gpus = [] if found.type == "cpu" else [found]
    # cuDNN would round to TF32 unasked, and stable-baselines3 sets its other flags as it seeds.
    exact = torch.backends.cudnn.flags(enabled=True, allow_tf32=False)
    cudnn = exact if found.type == "cuda" else nullcontext()
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng(gpus, device_type=found.type), cudnn:
            yield
    finally:
        torch.set_num_threads(threads_before)
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
