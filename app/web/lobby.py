"""The games that a server offers, and those in progress."""

import itertools
import secrets
import threading
from collections import OrderedDict
from pathlib import Path
from typing import Any

from ...envs.core.engine import Options
from ...envs.core.spec import GAMES, GameSpec
from ...envs.errors import GuessGymError, one_of, unknown
from ..play import Json, Page, Session, choice, taken_by
from . import hints

MOST_GAMES = 200


class Lobby:
    """A browser picks from menus, so only the command line can name a file."""

    def __init__(
        self,
        first: GameSpec | None = None,
        settings: Options | None = None,
        adviser: str | None = None,
        seed: int | None = None,
        sample: bool = False,
    ) -> None:
        self._sampling = sample
        games = [game for game in GAMES.values() if game.play is not None]
        self.pages: dict[str, Page[Any]] = {}
        for game in games:
            form = game.part("play")
            self.pages[game.name] = form.page(form.session(game, taken_by(game, settings or {})))
        known = dict.fromkeys(name for g in games for name in g.part("engine").argument_names())
        for name in settings or ():
            one_of("argument", name, known)
        self._menus = menus = {name: page.menu() for name, page in self.pages.items()}
        keenest = max(menus, key=lambda game: menus[game].get("first", False))
        self._first = first.name if first else keenest
        self._advisers = {game.name: {name: name for name in game.agent_names()} for game in games}
        self._default_advisers = {name: p.sample.default_agent for name, p in self.pages.items()}
        if adviser is not None:
            self._add_adviser(adviser, required=first is not None)
        self._seeds = itertools.repeat(None) if seed is None else itertools.count(seed)
        self._sessions: OrderedDict[str, Session[Any]] = OrderedDict()
        self._refusals: dict[object, dict[str, bool]] = {}
        self._lock, self._inquiring = threading.Lock(), threading.Lock()

    def menu(self) -> Json:
        """For each game, what can be chosen and what never changes."""
        games = {}
        for name, menu in self._menus.items():
            about = {agent: GAMES[name].describe(agent) for agent in GAMES[name].agent_names()}
            advisers = choice("Hints", [*self._advisers[name]], self._default_advisers[name], about)
            games[name] = menu | {"hints": advisers}
        return {"first": self._first, "games": games}

    def start(self, game: str, choices: Options, switches: Options) -> str:
        """Deal a game and return its key. The game left alone longest makes room for it."""
        page, offered = self.pages[one_of("game", game, self.pages)], self._menus[game]["choices"]
        for name, value in choices.items():
            if value not in (values := offered[one_of("choice", name, offered)]["values"]):
                raise unknown(name, value, list(map(str, values)))
        arguments, options = page.arguments(choices)
        engine = page.sample.engine
        # The page is told the alphabet and the cards once, so a file edited later must not count.
        settings = {**engine.arguments, **engine.loaded_arguments(), **arguments}
        session = type(page.sample)(engine.game, settings, next(self._seeds), self._sampling)
        session.switch(switches)
        session.start(options)
        key = secrets.token_urlsafe(16)
        with self._lock:
            self._sessions[key] = session
            if len(self._sessions) > MOST_GAMES:
                self._sessions.popitem(last=False)
        return key

    def find(self, key: str) -> Session[Any] | None:
        with self._lock:
            if key in self._sessions:
                self._sessions.move_to_end(key)
            return self._sessions.get(key)

    def state(self, key: str, session: Session[Any]) -> Json:
        return self.pages[session.game.name].state(session) | {
            "id": key,
            "position": session.moves_made,
            "over": session.over,
            "won": session.won,
            "verdict": session.verdict() if session.over else None,
            "switches": session.switches,
        }

    def hint(self, session: Session[Any], label: str) -> Json:
        advisers = self._advisers[session.game.name]
        try:
            return dict(hints.hint(session, advisers[one_of("agent", label, advisers)]))
        except TimeoutError as cause:
            raise GuessGymError(f"{label} {cause}. Try again later, or another agent.") from None

    def refusals(self, session: Session[Any]) -> Json:
        """The agents that the menus should not offer for this game, as far as is known yet."""
        game, engine, advisers = session.game, session.engine, self._advisers[session.game.name]
        other_side = engine.arguments.get(engine.player_argument)
        known = self._refusals.setdefault((game, engine.setup, other_side), {})
        # Solvers can take long to refuse, so policies and agents with needs are asked first.
        order = sorted(advisers, key=lambda one: one in game.baselines() and not game.needs_of(one))
        if self._inquiring.acquire(blocking=False):  # One at a time leaves processes for hints.
            try:
                for label in (label for label in order if label not in known):
                    known[label] = hints.refuses(session, advisers[label])
                    if known[label]:
                        break  # The page hears of each refusal at once, and asks again.
            except TimeoutError:
                pass
            finally:
                self._inquiring.release()
        complete = len(known) == len(advisers)
        refusing = [label for label, refuses in list(known.items()) if refuses]
        # An opponent switches on what it needs.
        opponents = [label for label in refusing if not game.needs_of(label)]
        menus = {"hints": refusing, engine.player_argument or "": opponents}
        return {"complete": complete, "menus": menus}

    def _add_adviser(self, agent: str, required: bool) -> None:
        """Make it the first choice in each game that it can play; `required` in the first."""
        refusals = {}
        for game, page in self.pages.items():
            try:
                page.sample.actor(agent)
            except GuessGymError as refusal:
                refusals[game] = refusal
                continue
            self._default_advisers[game] = Path(agent).name
            self._advisers[game][Path(agent).name] = agent
        if (required and self._first in refusals) or len(refusals) == len(self.pages):
            raise refusals[self._first]
