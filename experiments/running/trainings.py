"""Policies that an experiment trains before it plays them."""

import csv
import io
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...agents.config_files import find_config
from ...agents.training.config import BUNDLED, TrainConfig, load_train_config
from ...agents.training.run import train
from ...envs.core.spec import GAMES
from ..config import OwnAgent
from .entrants import Attachment, SavedFile
from .inputs import Inputs

_POLICY, _CURVE = "policy.npz", "curve.csv"


@dataclass(frozen=True)
class Training:
    key: str
    agent: str
    seed: int
    config: TrainConfig
    files: dict[str, Attachment]
    """The policies that the config names, by their paths on the machine that read it."""
    settings: dict[str, Any]
    """The config for the manifest."""
    workspace: Path | None = None
    """Where checkpoints outlast an interruption. A cluster's workers have no such place."""

    @property
    def title(self) -> str:
        return f"training {self.agent} with seed {self.seed}"

    def run(self) -> bytes:
        content = io.BytesIO()
        with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(content, "w") as archive:
            paths = {path: str(file.unpack(scratch)) for path, file in self.files.items()}
            settings = _rewritten(self.config.model_dump(), lambda text: paths.get(text, text))
            config = TrainConfig.model_validate(settings | {"seed": self.seed})
            policy = train(config, self.workspace or Path(scratch, "training"))
            archive.writestr(_POLICY, policy.read_bytes())
            archive.writestr(_CURVE, policy.with_name(_CURVE).read_bytes())
        return content.getvalue()


def plan_trainings(name: str, agent: OwnAgent, inputs: Inputs, number: int) -> list[Training]:
    """One for each seed, numbered from `number`."""
    source = agent.train_config or ""
    config = agent.train or load_train_config(find_config(source, BUNDLED, inputs.folder))
    settings = _rewritten(config.model_dump(mode="json", exclude={"seed"}), inputs.relative)
    entrants = {player: inputs.agent(player, GAMES[config.game]) for player in config.players()}
    files = {path: e.file for path, e in entrants.items() if isinstance(e, SavedFile)}
    config = config.model_copy(
        update={"env": inputs.arguments(config.env, GAMES[config.game], defaults=False)}
    )
    return [
        Training(f"training-{number + index:03}", name, seed, config, files, settings)
        for index, seed in enumerate(agent.seeds)
    ]


def read_trained(path: Path) -> Attachment:
    with zipfile.ZipFile(path) as archive:
        return Attachment(f"{path.stem}.npz", archive.read(_POLICY))


def read_curve(path: Path) -> list[dict[str, str]]:
    with zipfile.ZipFile(path) as archive:
        return list(csv.DictReader(archive.read(_CURVE).decode().splitlines()))


def _rewritten(value: Any, change: Callable[[str], str]) -> Any:
    """With every text changed, keys included."""
    if isinstance(value, dict):
        return {change(key): _rewritten(inner, change) for key, inner in value.items()}
    return change(value) if isinstance(value, str) else value
