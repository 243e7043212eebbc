"""Policies that an experiment trains before it plays them."""

import csv
import io
import itertools
import json
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...agents.config_files import bundled_names, find_config, overridden, validated
from ...agents.loading.consent import Consent, consent_given
from ...agents.loading.reads import Reads, watching
from ...agents.training.config import BUNDLED, TrainConfig, load_train_config
from ...agents.training.rounds import kept_rounds
from ...agents.training.run import check_training, run_training
from ...envs.core.spec import GAMES, CarriesGame, GameSpec
from ...envs.errors import GuessGymWarning
from ..checker import is_ours
from ..config import OwnAgent, labelled
from ..intervals import over_seeds
from .attachments import rewritten
from .cell_files import POLICY, VALIDATION
from .entrants import Attached, Retired
from .inputs import Inputs, revisions

SetupCheck = Callable[[Any], object]
"""Raises for a setup that the policy will not be able to play."""

_ROUNDS = "rounds/"
_ROUND_LIST = f"{_ROUNDS}list.json"


@dataclass(frozen=True)
class Training(CarriesGame):
    key: str
    agent: str
    contender: str
    """The agent, with what `per_point` took from a study. One of its settings plays."""
    seed: int
    swept: dict[str, Any]
    """Its place on the agent's grid of settings."""
    game: GameSpec
    config: TrainConfig
    files: Attached
    """All that the config names and its code reads."""
    settings: dict[str, Any]
    """The config for the manifest."""
    workspace: Path | None = None
    """Where checkpoints outlast an interruption. A cluster's workers have no such place."""
    consent: Consent = field(default_factory=consent_given)

    @property
    def label(self) -> str:
        return labelled(self.contender, self.swept)

    @property
    def title(self) -> str:
        return f"training {self.label} with seed {self.seed}"

    @property
    def attached(self) -> list[Attached]:
        return [self.files]

    @property
    def runs_code(self) -> bool:
        return self.files.runs_code or not is_ours(self.game)

    @property
    def revisions(self) -> dict[str, str]:
        """Its own, and those of the built-in players that it learns from or meets."""
        names = [*self.config.players(), *self.config.env.values()]
        if self.config.warm_start and not self.config.warm_start.teacher:
            learning = self.game.learning and self.game.part("learning")
            names.append((learning and learning.teacher) or self.game.reference)
        own = {f"the training of {self.agent}": str(self.config.revision)}
        return own | revisions(names, self.game)

    def run(self) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = (self.workspace or Path(scratch, "training")).absolute()
            with self.files.unpacked() as files:
                # A dump would take apart the lists and boards that were read.
                settings = self.config.model_dump() | {"env": self.config.env, "seed": self.seed}
                config = TrainConfig.model_validate(files.moved(settings))
                _train(config, folder)
            return _packed(folder)


def _train(config: TrainConfig, folder: Path) -> None:
    from ...agents.training.identity import PlayerChangedError  # It needs torch.

    try:
        run_training(config, folder, keep_rounds=True)
    except PlayerChangedError:
        warnings.warn("a built-in player has changed, so it begins again", GuessGymWarning, 1)
        shutil.rmtree(folder)
        run_training(config, folder, keep_rounds=True)


def _packed(folder: Path) -> bytes:
    content, rounds = io.BytesIO(), kept_rounds(folder)
    # Before its first step, the first training in a process pays for imports and compiling.
    start = sum(each.cpu_seconds for each in rounds if each.steps == 0)
    listed = [(each.steps, round(each.cpu_seconds - start, 2)) for each in rounds]
    with zipfile.ZipFile(content, "w") as archive:
        for each in rounds:
            archive.writestr(f"{_ROUNDS}{each.steps}.npz", each.path.read_bytes())
        archive.writestr(_ROUND_LIST, json.dumps(listed))
        for name in (POLICY, VALIDATION):
            archive.writestr(name, (folder / name).read_bytes())
    return content.getvalue()


def plan_trainings(
    name: str, agent: OwnAgent, env: dict[str, Any], inputs: Inputs, first_number: int
) -> tuple[list[Training], SetupCheck]:
    """One for each setting and seed."""
    base = agent.train or _named_config(name, agent.train_config or "", inputs)
    settings = rewritten(base.model_dump(mode="json", exclude={"seed"}), inputs.relative)
    game, trainings = GAMES[base.game], list[Training]()
    for values in itertools.product(*agent.grid.values()):
        swept = dict(zip(agent.grid, values, strict=True))
        changes = {f"env.{key}": value for key, value in env.items()} | swept
        table = overridden(base.model_dump(exclude_unset=True), changes)
        config = validated(TrainConfig, table, "grid", inputs.folder) if changes else base
        config = config.model_copy(update={"env": inputs.arguments(config.env, game, False)})
        files, check = _checked(config, inputs)
        for seed in agent.seeds:
            key = f"training-{first_number + len(trainings):03}"
            who = name, labelled(name, env), seed
            trainings.append(Training(key, *who, swept, game, config, files, settings))
    return trainings, check


def _named_config(agent: str, source: str, inputs: Inputs) -> TrainConfig:
    """A bundled one stays as it was in the release that began the run."""
    saved = inputs.saved
    if saved and not saved.is_from_this_release and source in bundled_names(BUNDLED):
        begun = saved.config["agents"].get(agent, {})
        if begun.get("train_config") == source and begun.get("train"):
            return validated(TrainConfig, begun["train"], source)
    return load_train_config(find_config(source, BUNDLED, inputs.folder))


def _checked(config: TrainConfig, inputs: Inputs) -> tuple[Attached, SetupCheck]:
    """The files of its players, with all that their code reads as they are made."""
    players = [inputs.agent(name, GAMES[config.game]) for name in config.players()]
    named = tuple(file for one in players if isinstance(one, Attached) for file in one.files)
    runs_code = any(one.runs_code for one in players)
    files = Attached(", ".join(config.players()), named, runs_code=runs_code)
    if any(isinstance(one, Retired) for one in players):  # Only a saved training can stand.
        return files, lambda setup: None
    with watching() if files.runs_code else nullcontext(Reads()) as reads:
        check = check_training(config)
    return inputs.with_files(files, reads), check


def sweep_results(trainings: list[Training], cell: Callable[[str], Path]) -> list[dict[str, Any]]:
    """A row for each setting of a sweep. The best in validation, over all seeds, is chosen."""
    rows: list[dict[str, Any]] = []
    for (agent, label), group in itertools.groupby(trainings, lambda t: (t.contender, t.label)):
        rewards = [_best_reward(cell(training.key)) for training in group]
        found = over_seeds(rewards)
        has_interval = not (found.exact or found.why_none)
        rows.append(
            {
                "agent": agent,
                "setting": label,
                "seeds": len(rewards),
                "validation_reward": round(found.value, 4),
                "chosen": False,
                "validation_reward_low": round(found.low, 4) if has_interval else None,
                "validation_reward_high": round(found.high, 4) if has_interval else None,
            }
        )
    for _, settings in itertools.groupby(rows, lambda row: row["agent"]):
        max(settings, key=lambda row: row["validation_reward"])["chosen"] = True
    return rows


def _best_reward(path: Path) -> float:
    rows = csv.DictReader(zipfile.Path(path, VALIDATION).read_text("utf-8").splitlines())
    return max(float(row["mean_reward"]) for row in rows)


def read_trained(path: Path) -> bytes:
    return zipfile.Path(path, POLICY).read_bytes()


def holds_rounds(path: Path) -> bool:
    return zipfile.Path(path, _ROUND_LIST).exists()


def read_rounds(path: Path) -> Iterator[tuple[int, float, bytes]]:
    """The steps, the CPU seconds and the policy file of each."""
    with zipfile.ZipFile(path) as archive:
        for steps, cpu_seconds in json.loads(archive.read(_ROUND_LIST)):
            yield steps, cpu_seconds, archive.read(f"{_ROUNDS}{steps}.npz")


def without_rounds(path: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(content, "w") as archive:
        for part in whole.infolist():
            if not part.filename.startswith(_ROUNDS):
                archive.writestr(part, whole.read(part))
    return content.getvalue()
