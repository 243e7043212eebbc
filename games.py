"""The descriptions of our games, and the search for other packages' games."""

import warnings
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from .envs.core.spec import GameSpec, register_game
from .envs.errors import GuessGymWarning

_DATA = Path(__file__).parent / "agents/data"
_ANY_BOARD = {"any-board": _DATA / "any-board.npz"}


def _shipped(game: str) -> dict[str, Path]:
    return {"pretrained": _DATA / f"{game}.npz"}


HANGMAN = GameSpec(
    name="hangman",
    env_id="guessgym/Hangman-v0",
    score="mistakes",
    stated=("words", "split", "lives"),
    policies=_shipped("hangman"),
    env="guessgym.envs.hangman.env:HangmanEnv",
    vector_env="guessgym.envs.hangman.env:HangmanVectorEnv",
    engine="guessgym.envs.hangman.engine:HangmanEngine",
    agents="guessgym.baselines.hangman:AGENTS",
    scoring="guessgym.baselines.hangman.scoring:HangmanScoring",
    solver="guessgym.baselines.hangman.solvers.values:hangman_solver",
    advice="guessgym.baselines.hangman.advice:advise",
    learning="guessgym.agents.games.hangman:HangmanLearning",
    text="guessgym.envs.hangman.text:HangmanText",
    play="guessgym.app.games.hangman:PLAY",
)

ADVERSARIAL_HANGMAN = replace(
    HANGMAN,
    name="adversarial-hangman",
    env_id="guessgym/AdversarialHangman-v0",
    stated=("words", "split", "lives", "adversary"),
    policies=_shipped("adversarial-hangman"),
    env="guessgym.envs.hangman.env:AdversarialHangmanEnv",
    vector_env="guessgym.envs.hangman.env:AdversarialHangmanVectorEnv",
    engine="guessgym.envs.hangman.cheating:CheatingEngine",
)

GUESS_WHO = GameSpec(
    name="guess-who",
    env_id="guessgym/GuessWho-v0",
    score="questions",
    stated=("board", "rules", "opponent"),
    policies=_shipped("guess-who") | _ANY_BOARD,
    env="guessgym.envs.guess_who.env:GuessWhoEnv",
    vector_env="guessgym.envs.guess_who.env:GuessWhoVectorEnv",
    engine="guessgym.envs.guess_who.engine:GuessWhoEngine",
    agents="guessgym.baselines.guess_who:AGENTS",
    scoring="guessgym.baselines.guess_who.scoring:GuessWhoScoring",
    solver="guessgym.baselines.guess_who.solvers.values:GuessWhoSolver",
    advice="guessgym.baselines.guess_who.advice:advise",
    learning="guessgym.agents.games.guess_who:GuessWhoLearning",
    text="guessgym.envs.guess_who.text:GuessWhoText",
    play="guessgym.app.games.guess_who:PLAY",
)

GUESS_WHO_BOARDS = GameSpec(
    name="guess-who-boards",
    env_id="guessgym/GuessWhoBoards-v0",
    score="questions",
    stated=("boards", "split", "rules", "opponent"),
    policies=_ANY_BOARD,
    env="guessgym.envs.guess_who.env:GuessWhoBoardsEnv",
    vector_env="guessgym.envs.guess_who.env:GuessWhoBoardsVectorEnv",
    engine="guessgym.envs.guess_who.boards_engine:BoardsEngine",
    agents="guessgym.baselines.guess_who.exact:BOARDS_AGENTS",
    scoring="guessgym.baselines.guess_who.scoring:BoardsScoring",
    solver="guessgym.baselines.guess_who.solvers.values:GuessWhoSolver",
    text="guessgym.envs.guess_who.text:GuessWhoText",
    learning="guessgym.agents.games.guess_who:BoardsLearning",
)


def _load_player(game: GameSpec, source: Any, setup: Any, **keywords: Any) -> Any:
    from .agents.players import build_agent

    return build_agent(source, game, setup, **keywords)


def register_all() -> None:
    """An entry point names a module that registers games or agents, or else a description."""
    GameSpec.load_player = _load_player
    for spec in (HANGMAN, ADVERSARIAL_HANGMAN, GUESS_WHO, GUESS_WHO_BOARDS):
        register_game(spec)
    for entry in entry_points(group="guessgym.games"):
        try:
            if isinstance(found := entry.load(), GameSpec):
                register_game(found)
        except Exception as error:  # One broken package must not take the other games with it.
            warnings.warn(f"cannot load {entry.value}: {error}", GuessGymWarning, stacklevel=2)
