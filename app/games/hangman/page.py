"""What a browser is told about Hangman."""

from pathlib import Path

from ....envs.core.engine import Options
from ....envs.hangman.hosts import HOSTS
from ....envs.hangman.setup import hangman_setup
from ....envs.hangman.weights import EQUILIBRIUM
from ...play import Json, Page, choice
from .session import HangmanSession, HangmanTurn, places_in, starred, with_letter

_LIVES_ON_OFFER = (6, 8, 10, 12, 16)
_MOST_FAMILIES = 5
_LISTS = {
    "common": "Familiar words, with no names, slurs or obscenities.",
    "brown": "All of a corpus, however rare or coarse. `guessgym advise` starts from this list.",
}
_FAIR_HOSTS = {
    "plain": "Draws any word, all alike unless the command line gave weights.",
    EQUILIBRIUM: (
        "Never cheats. It is the hardest fair host for a perfect guesser, and need not be for "
        "you: it keeps to few words, which hints then list."
    ),
}
_HOSTS = {
    "largest-family": "Gives the answer that keeps the most words possible.",
    "dodge": "Says no whenever some word that still fits lacks your letter.",
    "minimax": "Gives the answer that costs a perfect player the most mistakes. It can be slow.",
}


class HangmanPage(Page[HangmanSession]):
    folder = Path(__file__).parent

    @property
    def _host(self) -> str:
        return EQUILIBRIUM if self.sample.equilibrium_host else "plain"

    def _lengths(self, list_name: str) -> list[int | None]:
        """Those of a list's words, after None for any."""
        setup = self.sample.engine.setup
        if list_name != self.sample.list_name:
            length = self.sample.engine.arguments.get("length")
            setup = hangman_setup(list_name, split="all", length=length)
        return [None, *sorted(set(setup.pool.lengths.tolist()))]

    def menu(self) -> Json:
        setup, cheater = self.sample.engine.setup, self.sample.cheater
        letters = len(setup.alphabet)
        lives = {min(offer, letters) for offer in _LIVES_ON_OFFER} | {setup.lives, letters}
        own = self.sample.list_name
        lists = _LISTS if own == "common" else {}
        lengths = {name: self._lengths(name) for name in lists or [own]}
        all_lengths = {length for each in lengths.values() for length in each if length}
        choices = {
            "words": choice("Words", list(lengths), own, lists, length=lengths),
            "length": choice("Letters", [None, *sorted(all_lengths)], None),
            "lives": choice("Lives", sorted(lives), setup.lives),
        }
        if cheater:
            choices["adversary"] = choice("Cheater", list(HOSTS), cheater.adversary, _HOSTS)
        else:
            choices["host"] = choice("Host", list(_FAIR_HOSTS), self._host, _FAIR_HOSTS)
        title = "Cheating Hangman" if cheater else "Hangman"
        return {
            "title": title,
            "first": bool(cheater),
            "choices": choices,
            "alphabet": list(setup.alphabet),
        }

    def arguments(self, choices: Options) -> tuple[Options, Options]:
        arguments = dict(choices)
        options = {"length": arguments.pop("length", None)}
        if arguments.get("words", self.sample.list_name) == self.sample.list_name:
            arguments.pop("words", None)  # It has been read already.
        else:
            # The sample filled these in from its own list.
            given = self.sample.engine.arguments
            arguments |= {name: given.get(name) for name in ("length", "test_size")}
        if arguments.pop("host", self._host) == EQUILIBRIUM:
            arguments["word_weights"] = EQUILIBRIUM
        elif self.sample.equilibrium_host:
            arguments["word_weights"] = None
        return arguments, options

    def state(self, session: HangmanSession) -> Json:
        turns = session.turns
        frames = [_frame(turn) for turn in turns]
        for before, turn, frame in zip(turns, turns[1:], frames[1:], strict=False):
            honest = None
            if turn.given_up and session.tells_truth(turn):
                frame["given_up"] = list(starred(turn.given_up, turn.letter))
                places = places_in(turn.given_up, turn.letter)
                honest = with_letter(before.view.shown, turn.letter, places)
            frame |= {"answer": turn.answer, "open": session.tells_truth(turn)}
            frame |= _families(turn, honest)
        if session.over:
            for turn, frame in zip(turns, frames, strict=True):
                frame["held"] = list(starred(turn.held))
        elif ghost := session.view.faint:
            frames[-1]["held"] = list(ghost)
        return {"lives": session.engine.setup.lives, "turns": frames}


def _frame(turn: HangmanTurn) -> Json:
    """Words go as lists of letters, since JavaScript counts a string's length in other units."""
    return {
        "letter": turn.letter,
        "shown": list(turn.view.shown),
        "misses": list(turn.view.misses),
        "lives_left": turn.view.lives_left,
        "body_parts": turn.view.body_parts,
        "fitting": turn.fitting,
    }


def _families(turn: HangmanTurn, honest: str | None) -> Json:
    """The largest few, and always the answer given and the one that was dodged."""
    ranked = sorted(turn.families.items(), key=lambda family: -family[1])
    listed = [
        {
            "board": starred(board, turn.letter),
            "words": size,
            "given": board == turn.view.shown,
            "true": board == honest,
        }
        for rank, (board, size) in enumerate(ranked)
        if rank < _MOST_FAMILIES or board in (turn.view.shown, honest)
    ]
    return {"families": listed, "other_families": len(ranked) - len(listed)}
