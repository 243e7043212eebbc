"""The rules again, slowly and plainly, for the kernels to be checked against."""

from collections import Counter


def places(word, letter):
    return sum(1 << place for place, there in enumerate(word) if there == letter)


class PlainHangman:
    def __init__(self, word, alphabet, lives, reward="mistakes"):
        self.fitting = [word]
        self.alphabet, self.lives, self.reward = alphabet, lives, reward
        self.guessed = set()
        self.mistakes = 0

    def answer(self, letter):
        return places(self.fitting[0], letter)

    def step(self, action):
        letter = self.alphabet[action]
        answer = 0
        if letter not in self.guessed:
            answer = self.answer(letter)
            self.fitting = [word for word in self.fitting if places(word, letter) == answer]
        self.guessed.add(letter)
        self.mistakes += answer == 0
        if self.reward == "win":
            return (1 if self.won else -1) if self.over else 0
        return -(answer == 0)

    @property
    def won(self):
        return set(self.fitting[0]) <= self.guessed

    @property
    def over(self):
        return self.won or self.mistakes == self.lives

    def observation(self):
        word = self.fitting[0]
        shown = [2 + self.alphabet.index(c) if c in self.guessed else 1 for c in word]
        flags = [int(letter in self.guessed) for letter in self.alphabet]
        return shown + [0] * (32 - len(word)) + flags + [self.lives - self.mistakes]

    def mask(self):
        return [int(letter not in self.guessed) for letter in self.alphabet]


class PlainCheater(PlainHangman):
    def __init__(self, words, length, alphabet, lives, adversary, reward="mistakes"):
        super().__init__("", alphabet, lives, reward)
        self.fitting = [word for word in words if len(word) == length]
        self.adversary = adversary

    def answer(self, letter):
        sizes = Counter(places(word, letter) for word in self.fitting)
        if self.adversary == "dodge" and 0 in sizes:
            return 0
        return min(sizes, key=lambda answer: (-sizes[answer], answer.bit_count(), answer))


class PlainGuessWho:
    """Seat 0 is the agent. The opponent asks the first open question that splits its characters."""

    def __init__(self, board, secrets, first, official, name_questions):
        self.size = len(board.names)
        self.questions = [
            {c for c in range(self.size) if board.has[c][trait]}
            for trait in range(len(board.traits))
        ]
        if name_questions:
            for pivot in sorted(board.names)[:-1]:
                self.questions.append({c for c, name in enumerate(board.names) if name > pivot})
        self.secrets, self.official = secrets, official
        self.standing = [set(range(self.size)), set(range(self.size))]
        self.asked = [set(), set()]
        self.winner, self.turns, self.over = None, 0, False
        if first == 1:
            self.reply()

    def move(self, seat, action):
        sought = self.secrets[1 - seat]
        if action >= len(self.questions):
            self.winner = seat if action - len(self.questions) == sought else 1 - seat
            return
        yes = self.questions[action]
        self.standing[seat] = {c for c in self.standing[seat] if (c in yes) == (sought in yes)}
        self.asked[seat].add(action)
        if len(self.standing[seat]) == 1 and not self.official:
            self.winner = seat

    def reply(self):
        self.move(1, first_useful(self.standing[1], self.questions))

    def step(self, action):
        if self.winner is None:
            self.move(0, action)
        if self.winner is None:
            self.reply()
        self.over = self.winner is not None
        return {None: 0, 0: 1, 1: -1}[self.winner]

    @property
    def won(self):
        return self.winner == 0

    def observation(self):
        groups = self.standing[0], self.standing[1], {self.secrets[0]}
        flags = [int(c in group) for group in groups for c in range(self.size)]
        return flags + [int(q in self.asked[0]) for q in range(len(self.questions))]

    def mask(self):
        open_questions = [int(q not in self.asked[0]) for q in range(len(self.questions))]
        return open_questions + [1] * self.size * self.official


def first_useful(standing, questions):
    useful = (q for q, yes in enumerate(questions) if standing & yes and standing - yes)
    return next(useful, len(questions) + min(standing))
