from pathlib import Path

import numpy as np


class InOrder:
    def __init__(self, setup, weights):
        self.alphabet, self.first = setup.alphabet, Path(weights).read_text()

    def predict(self, observations, action_masks):
        letters = (self.first + Path(__file__).with_name("last.txt").read_text())[::-1]
        scores = [1 + letters.find(letter) for letter in self.alphabet]
        return np.where(action_masks, scores, -1).argmax(axis=1), None
