from pathlib import Path

import numpy as np


class InOrder:
    def __init__(self, setup, weights):
        self.ranks = np.array([Path(weights).read_text().find(c) for c in setup.alphabet])

    def predict(self, observations, action_masks):
        return np.argmin(self.ranks + 99 * ~action_masks, axis=1), None
