"""Three deduction games as Gymnasium environments, with baselines and exact optima.

Importing the package registers the ids. The public names load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .agents.registry import register_games as _register_games

if TYPE_CHECKING:
    from .agents.lookup import make_agent as make_agent
    from .agents.training.run import train as train
    from .envs.errors import GuessGymError as GuessGymError
    from .envs.errors import GuessGymWarning as GuessGymWarning
    from .experiments.evaluation import Evaluation as Evaluation
    from .experiments.evaluation import evaluate as evaluate
    from .experiments.hardest import hardest as hardest
    from .experiments.runner import run_experiment as run_experiment

__version__ = "0.1.0"

_HOMES = {
    "Evaluation": "experiments.evaluation",
    "GuessGymError": "envs.errors",
    "GuessGymWarning": "envs.errors",
    "evaluate": "experiments.evaluation",
    "hardest": "experiments.hardest",
    "make_agent": "agents.lookup",
    "run_experiment": "experiments.runner",
    "train": "agents.training.run",
}
__all__ = list(_HOMES)

_register_games()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
