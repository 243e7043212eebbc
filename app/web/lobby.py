"""The games that a server offers, and those in progress."""

import itertools
import secrets
from collections import OrderedDict
from pathlib import Path
from typing import Any

from ...envs.core.engine import Options
from ...envs.core.spec import GAMES, GameSpec
from ...envs.errors import GuessGymError, one_of
from ...games import ADVERSARIAL_HANGMAN, GUESS_WHO
from ..play.opening import DEFAULTS, AnySession, open_session

MOST_GAMES = 200
SOLITAIRE = "nobody"


class Lobby:
    """A browser picks agents by label, so only the command line can name a file."""

    def __init__(
        self,
        first: GameSpec | None = None,
        settings: Options | None = None,
        adviser: str | None = None,
        seed: int | None = None,
    ) -> None:
        self.first = first or ADVERSARIAL_HANGMAN
        self._settings = _share_out(settings or {})
        self.samples = {game: open_session(game, self._settings[game]) for game in GAMES.values()}
        """A session of each game as the command line set it up, never dealt."""
        # The page is told the alphabet and the cards once, so a file edited later must not count.
        for game, sample in self.samples.items():
            source = "board" if game is GUESS_WHO else "words"
            self._settings[game][source] = getattr(sample.engine.setup, source)
        self.advisers = {game: {name: name for name in game.agent_names()} for game in self.samples}
        self.default_advisers = {game: one.default_agent for game, one in self.samples.items()}
        if adviser is not None:
            self._add_adviser(adviser, first)

        opponent = self._settings[GUESS_WHO]["opponent"]
        self.default_opponent = SOLITAIRE if opponent is None else Path(opponent).name
        self.opponents: dict[str, str | None] = {
            name: name for name in GUESS_WHO.agent_names() if name != "best-response"
        }
        self.opponents |= {SOLITAIRE: None, self.default_opponent: opponent}

        self._seeds = itertools.repeat(None) if seed is None else itertools.count(seed)
        self._sessions: OrderedDict[str, AnySession] = OrderedDict()

    def start(self, game: GameSpec, choices: Options) -> str:
        """Deal a game and return its key. The game left alone longest makes room for it."""
        arguments = dict(choices)
        options = {"length": arguments.pop("length")} if "length" in choices else {}
        if options and game is GUESS_WHO:
            raise GuessGymError("guess-who has no length")
        if "opponent" in choices:
            label = one_of("opponent", choices["opponent"], self.opponents)
            arguments["opponent"] = self.opponents[label]
        session = open_session(game, self._settings[game] | arguments, next(self._seeds))
        session.start(options)
        key = secrets.token_urlsafe(16)
        self._sessions[key] = session
        if len(self._sessions) > MOST_GAMES:
            self._sessions.popitem(last=False)
        return key

    def find(self, key: str) -> AnySession | None:
        if key in self._sessions:
            self._sessions.move_to_end(key)
        return self._sessions.get(key)

    def hint(self, session: AnySession, label: str) -> int:
        advisers = self.advisers[session.game]
        return session.hint(advisers[one_of("agent", label, advisers)])

    def _add_adviser(self, agent: str, required: GameSpec | None) -> None:
        """Make it the first choice in each game that it can play."""
        refusals = {}
        for game, sample in self.samples.items():
            try:
                sample.seat(agent)
            except GuessGymError as refusal:
                refusals[game] = refusal
                continue
            self.default_advisers[game] = Path(agent).name
            self.advisers[game][Path(agent).name] = agent
        if required in refusals or len(refusals) == len(self.samples):
            raise refusals[self.first]


def _share_out(settings: Options) -> dict[GameSpec, dict[str, Any]]:
    """Give each game the settings that it takes."""
    takes = {game: game.part("engine").argument_names() for game in GAMES.values()}
    known = list(dict.fromkeys(itertools.chain(*takes.values())))
    for name in settings:
        one_of("argument", name, known)
    return {
        game: {**DEFAULTS[game], **{name: settings[name] for name in names if name in settings}}
        for game, names in takes.items()
    }
