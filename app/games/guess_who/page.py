"""What a browser is told about Guess Who."""

import io
from contextlib import suppress
from pathlib import Path

from ....agents.players import can_oppose
from ....envs.core.engine import Options
from ....envs.errors import GuessGymError
from ....envs.guess_who.portrait import portrait
from ...play import Json, Page, choice
from .session import GuessWhoSession

_PORTRAIT_PIXELS = 240
_RULES = {
    "narrow": "The first to have one card standing wins.",
    "official": "Naming a character takes a turn: the right name wins, and a wrong one loses.",
}
_NAMES = {"on": "You may also ask whether the name comes after another in the alphabet."}
_COMBINE = {"2 or more": "Pick several traits to ask for any of them, as in “hat or glasses?”."}


class GuessWhoPage(Page[GuessWhoSession]):
    folder = Path(__file__).parent

    def __init__(self, sample: GuessWhoSession) -> None:
        super().__init__(sample)
        game, board = sample.game, sample.engine.setup.board
        given = sample.engine.arguments.get("opponent", sample.engine.default_of("opponent"))
        self._opponent = "nobody" if given is None else Path(given).name
        named = {name: name for name in game.agent_names() if can_oppose(game, name)}
        self._opponents = named | {"nobody": None, self._opponent: given}
        self._portraits = [f"{board.digest}-{row}.png" for row in range(len(board))]

    def menu(self) -> Json:
        setup, folder = self.sample.engine.setup, f"/games/{self.sample.game.name}/pictures/"
        characters = [
            {
                "name": name,
                "traits": self.sample.traits_of(row),
                "portrait": folder + self._portraits[row],
            }
            for row, name in enumerate(setup.board.names)
        ]
        game, sizes = self.sample.game, {1, setup.combine}
        with suppress(GuessGymError):  # The board's limit on questions.
            for size in (2, 3):
                game.make_engine(1, {"board": setup.board, "opponent": None, "combine": size})
                sizes.add(size)
        about = {
            name: game.describe(name) for name in game.agent_names() if name in self._opponents
        }
        about["nobody"] = "You play alone, in as few questions as you can."
        needed = {name: [True] for name in about if game.needs_of(name).get("name_questions")}
        choices = {
            "opponent": choice(
                "Opponent", list(self._opponents), self._opponent, about, name_questions=needed
            ),
            "rules": choice("Rules", list(_RULES), setup.rules, _RULES),
            "name_questions": choice("Name questions", [False, True], setup.name_questions, _NAMES),
            "combine": choice("Traits a question", sorted(sizes), setup.combine, _COMBINE),
        }
        return {"title": "Guess Who", "choices": choices, "characters": characters}

    def arguments(self, choices: Options) -> tuple[Options, Options]:
        return {**choices, "opponent": self._opponents[choices.get("opponent", self._opponent)]}, {}

    def picture(self, name: str) -> bytes | None:
        if name not in self._portraits:
            return None
        board, picture = self.sample.engine.setup.board, io.BytesIO()
        portrait(board, self._portraits.index(name), _PORTRAIT_PIXELS).save(picture, "PNG")
        return picture.getvalue()

    def state(self, session: GuessWhoSession) -> Json:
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
            "combine": setup.combine,
            "traits": len(setup.board.traits),
            "first_naming": setup.question_count,
            "standing": view.standing,
            "sought": view.sought,
            "questions": questions,
            "opponent": None if view.solitaire else opponent,
            "turns": [{"mine": turn.mine, "told": session.told(turn)} for turn in session.turns],
        }
