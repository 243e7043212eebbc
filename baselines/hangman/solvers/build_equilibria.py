"""Makes the shipped equilibria again: `python -m` and this module's name, in a checkout."""

import json
import lzma

import numpy as np

from ....envs.hangman.setup import hangman_setup
from ....envs.hangman.words import with_lengths
from .equilibrium import SHIPPED, shipped_path, solve

# Each list and split, with how many times the usual effort it gets.
EFFORTS = {("common", "all"): 2, ("brown", "all"): 4, ("brown", "train"): 1, ("common", "train"): 1}

if __name__ == "__main__":
    for old in SHIPPED.iterdir():
        old.unlink()
    for (name, split), times in EFFORTS.items():
        known = hangman_setup(name, split).known
        for length in np.unique(known.lengths).tolist():
            # Two splits have the same words at some lengths.
            if not (path := shipped_path(words := with_lengths(known, length, length))).exists():
                found = solve(words, times)
                path.write_bytes(lzma.compress(json.dumps(found, separators=(",", ":")).encode()))
                print(f"{name}, {split}, {length} letters: {found[0]:.4f} to {found[1]:.4f}")
