"""Policies that an experiment trains before it plays them."""

import csv
import io
import itertools
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...agents.config_files import find_config, overridden, validated
from ...agents.loading.code import files_read
from ...agents.loading.consent import Consent, consent_given
from ...agents.training.config import BUNDLED, TrainConfig, load_train_config
from ...agents.training.run import check_training, run_training
from ...envs.core.spec import GAMES, CarriesGame, GameSpec
from ..config import OwnAgent, labelled
from ..intervals import over_seeds
from .entrants import Attached, rewritten
from .inputs import Inputs

_POLICY, _CURVE = "policy.npz", "curve.csv"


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

    def run(self) -> bytes:
        content = io.BytesIO()
        with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(content, "w") as archive:
            folder = (self.workspace or Path(scratch, "training")).absolute()
            with self.files.unpacked() as moved:
                # A dump would take apart the lists and boards that were read.
                settings = self.config.model_dump() | {"env": self.config.env, "seed": self.seed}
                config = TrainConfig.model_validate(moved(settings))
                policy = run_training(config, folder)
            archive.writestr(_POLICY, policy.read_bytes())
            archive.writestr(_CURVE, policy.with_name(_CURVE).read_bytes())
        return content.getvalue()


def plan_trainings(
    name: str, agent: OwnAgent, env: dict[str, Any], inputs: Inputs, number: int
) -> tuple[list[Training], Callable[[Any], object]]:
    """One for each setting and seed, numbered from `number`; and a check of a game's setup."""
    source = agent.train_config or ""
    base = agent.train or load_train_config(find_config(source, BUNDLED, inputs.folder))
    settings = rewritten(base.model_dump(mode="json", exclude={"seed"}), inputs.relative)
    game, trainings = GAMES[base.game], list[Training]()
    for values in itertools.product(*agent.grid.values()):
        swept = dict(zip(agent.grid, values, strict=True))
        changes = {f"env.{key}": value for key, value in env.items()} | swept
        table = overridden(base.model_dump(exclude_unset=True), changes)
        config = validated(TrainConfig, table, "grid", inputs.folder) if changes else base
        entrants = [inputs.agent(player, game) for player in config.players()]
        attached = tuple(f for e in entrants if isinstance(e, Attached) for f in e.files)
        config = config.model_copy(update={"env": inputs.arguments(config.env, game, False)})
        with files_read() as paths:
            check = check_training(config)
        files = inputs.with_files(Attached("", attached), paths)
        for seed in agent.seeds:
            key = f"training-{number + len(trainings):03}"
            who = name, labelled(name, env), seed
            trainings.append(Training(key, *who, swept, game, config, files, settings))
    return trainings, check


def sweep_results(trainings: list[Training], cell: Callable[[str], Path]) -> list[dict[str, Any]]:
    """A row for each setting of a sweep. The best in validation, over all seeds, is chosen."""
    rows: list[dict[str, Any]] = []
    for (agent, label), group in itertools.groupby(trainings, lambda t: (t.contender, t.label)):
        curves = [read_curve(cell(training.key)) for training in group]
        found = over_seeds([max(float(row["mean_reward"]) for row in curve) for curve in curves])
        reward, low, high = (round(number, 4) for number in found[:3])
        rows.append(
            {"agent": agent, "setting": label, "seeds": len(curves)}
            | {"validation_reward": reward, "chosen": False}
            | {"validation_reward_low": None if found.exact else low}
            | {"validation_reward_high": None if found.exact else high}
        )
    for _, settings in itertools.groupby(rows, lambda row: row["agent"]):
        max(settings, key=lambda row: row["validation_reward"])["chosen"] = True
    return rows


def read_trained(path: Path) -> bytes:
    return zipfile.Path(path, _POLICY).read_bytes()


def read_curve(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(zipfile.Path(path, _CURVE).read_text("utf-8").splitlines()))
