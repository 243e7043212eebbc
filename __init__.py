"""Three deduction games as Gymnasium environments, with baselines and exact optima.

Importing the package registers the ids. The public names load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .envs.version import __version__ as __version__
from .games import register_all as _register_all

if TYPE_CHECKING:
    from .agents.action_values import action_values
    from .agents.advice import advise
    from .agents.language.model import LanguageModel
    from .agents.language.server import ChatServer
    from .agents.players import make_agent
    from .agents.training.run import train
    from .baselines.agent import Agent, RandomAgent
    from .baselines.scoring import Scoring
    from .envs.core.engine import Engine, Setup
    from .envs.core.spec import GameSpec, register_agent, register_game
    from .envs.errors import GuessGymError, GuessGymWarning
    from .experiments.checker import check_game
    from .experiments.evaluation import Evaluation, evaluate
    from .experiments.hardest import hardest
    from .experiments.review import review
    from .experiments.runner import run_experiment

__all__ = [
    "Agent",
    "ChatServer",
    "Engine",
    "Evaluation",
    "GameSpec",
    "GuessGymError",
    "GuessGymWarning",
    "LanguageModel",
    "RandomAgent",
    "Scoring",
    "Setup",
    "action_values",
    "advise",
    "check_game",
    "evaluate",
    "hardest",
    "make_agent",
    "register_agent",
    "register_game",
    "review",
    "run_experiment",
    "train",
]

_MODULES = {
    "agents.action_values": ["action_values"],
    "agents.advice": ["advise"],
    "agents.language.server": ["ChatServer"],
    "agents.language.model": ["LanguageModel"],
    "agents.players": ["make_agent"],
    "agents.training.run": ["train"],
    "baselines.agent": ["Agent", "RandomAgent"],
    "baselines.scoring": ["Scoring"],
    "envs.core.engine": ["Engine", "Setup"],
    "envs.core.spec": ["GameSpec", "register_agent", "register_game"],
    "envs.errors": ["GuessGymError", "GuessGymWarning"],
    "experiments.checker": ["check_game"],
    "experiments.evaluation": ["Evaluation", "evaluate"],
    "experiments.hardest": ["hardest"],
    "experiments.review": ["review"],
    "experiments.runner": ["run_experiment"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


# Last, since other packages' games import the names above as they load.
_register_all()
