"""All that a browser is told. A secret leaves the server only through this file."""

from typing import Any

from ...envs.hangman.cheating import ADVERSARIES
from ..play.guess_who import GuessWhoSession
from ..play.hangman import SWITCHES, HangmanSession, Turn, places_in, with_letter
from ..play.opening import AnySession
from .lobby import Lobby

Json = dict[str, Any]

_LIVES_ON_OFFER = (6, 8, 10, 12, 16)
_MOST_FAMILIES = 5


def menu(lobby: Lobby) -> Json:
    """For each game, what can be chosen and what never changes."""
    games = {}
    for game, sample in lobby.samples.items():
        hints = _choice(list(lobby.advisers[game]), lobby.default_advisers[game])
        if isinstance(sample, HangmanSession):
            games[game.name] = _hangman_menu(sample) | {"hints": hints}
        else:
            games[game.name] = _guess_who_menu(sample, lobby) | {"hints": hints}
    return {"first": lobby.first.name, "games": games}


def state(key: str, session: AnySession) -> Json:
    common = {
        "id": key,
        "game": session.game.name,
        "over": session.over,
        "won": session.won,
        "verdict": session.verdict() if session.over else None,
    }
    if isinstance(session, HangmanSession):
        return common | _hangman_state(session)
    return common | _guess_who_state(session)


def _choice(values: list[Any], default: object) -> Json:
    return {"values": values, "default": default}


def _hangman_menu(sample: HangmanSession) -> Json:
    setup = sample.engine.setup
    letters = len(setup.alphabet)
    lives = {min(offer, letters) for offer in _LIVES_ON_OFFER} | {setup.lives, letters}
    choices = {
        "length": _choice([None, *sorted(set(setup.pool.lengths.tolist()))], None),
        "lives": _choice(sorted(lives), setup.lives),
    }
    if sample.cheater:
        choices["adversary"] = _choice(list(ADVERSARIES), sample.cheater.adversary)
    return {"alphabet": list(setup.alphabet), "choices": choices}


def _guess_who_menu(sample: GuessWhoSession, lobby: Lobby) -> Json:
    setup = sample.engine.setup
    characters = [
        {
            "name": name,
            "traits": sample.traits_of(row),
            "portrait": f"/portraits/{setup.board.digest}/{row}.png",
        }
        for row, name in enumerate(setup.board.names)
    ]
    choices = {
        "opponent": _choice(list(lobby.opponents), lobby.default_opponent),
        "rules": _choice(["narrow", "official"], setup.rules),
    }
    return {"characters": characters, "choices": choices}


def _hangman_state(session: HangmanSession) -> Json:
    cheater, turns = session.cheater, session.turns
    frames = [_frame(turn) for turn in turns]
    for before, turn, frame in zip(turns, turns[1:], frames[1:], strict=False):
        honest = None
        if turn.given_up and session.tells_swaps:
            frame["given_up"] = list(turn.given_up)
            places = places_in(turn.given_up, turn.letter)
            honest = with_letter(before.view.shown, turn.letter, places)
        frame |= {"answer": turn.answer} | _families(turn, honest)
    if session.over:
        for turn, frame in zip(turns, frames, strict=True):
            frame["held"] = list(turn.held)
    elif ghost := session.engine.view(0).faint:
        frames[-1]["held"] = list(ghost)
    switches = {name: getattr(cheater, name) for name in SWITCHES} if cheater else None
    return {"lives": session.engine.setup.lives, "switches": switches, "turns": frames}


def _frame(turn: Turn) -> Json:
    """Words go as lists of letters, since JavaScript counts a string's length in other units."""
    return {
        "letter": turn.letter,
        "shown": list(turn.view.shown),
        "misses": list(turn.view.misses),
        "lives_left": turn.view.lives_left,
        "body_parts": turn.view.body_parts,
        "fitting": turn.fitting,
    }


def _families(turn: Turn, honest: str | None) -> Json:
    """The largest few, and always the answer given and the one that was dodged."""
    ranked = sorted(turn.families.items(), key=lambda family: -family[1])
    listed = [
        {"board": board, "words": size, "given": board == turn.view.shown, "true": board == honest}
        for rank, (board, size) in enumerate(ranked)
        if rank < _MOST_FAMILIES or board in (turn.view.shown, honest)
    ]
    return {"families": listed, "other_families": len(ranked) - len(listed)}


def _guess_who_state(session: GuessWhoSession) -> Json:
    view, setup = session.view, session.engine.setup
    asked = {turn.action: turn.yes for turn in session.turns if turn.mine}
    questions = [
        {"label": session.label(question), "yes": yes, "answer": asked.get(question)}
        for question, yes in enumerate(session.splits())
    ]
    opponent = {
        "seeks": view.own_character,
        "standing": setup.opponent_standing(view.observation).nonzero()[0].tolist(),
    }
    return {
        "official": setup.official,
        "standing": view.standing,
        "sought": view.sought,
        "questions": questions,
        "opponent": None if view.solitaire else opponent,
        "turns": [{"mine": turn.mine, "told": session.told(turn)} for turn in session.turns],
    }
