import numpy as np


class Alphabetical:
    def __init__(self, setup):
        pass

    def predict(self, observations, action_masks):
        return np.argmax(action_masks, axis=1), None
