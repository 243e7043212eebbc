"""Makes the shipped chances again: `python -m` and this module's name, in a checkout."""

import json
import lzma
import time

from ....envs.guess_who.setup import RULES, guess_who_setup
from .mixtures import chances_of, learn, shipped_path
from .sweeps import best_reply, opening_chances

# For the classic board, without name questions and with them.
SWEEPS = {False: 600, True: 200}

if __name__ == "__main__":
    for name_questions, sweeps in SWEEPS.items():
        for rules in RULES:
            setup, start = guess_who_setup("classic", rules, name_questions), time.process_time()
            mixture = learn(setup, sweeps)
            content = json.dumps(mixture.as_json(), separators=(",", ":"))
            shipped_path(setup).write_bytes(lzma.compress(content.encode()))
            graph = mixture.graph()
            values = best_reply(graph, chances_of(graph.moves, graph.moves.weights))
            worst_case = 1 - sum(opening_chances(graph, values)) / 2
            seconds = time.process_time() - start
            print(f"{rules}, {name_questions=}: {worst_case:.3%} in {seconds:.0f} s", flush=True)
