# ruff: noqa: E501
"""Replies as models write them, and what must be played. The tables are model-written.

Each row is a setting, the move, and the reply. "-" means that the reply must be refused.
"""

ONE_MARK = r"""
hangman | e | [e]
hangman | e | [ E ]
hangman | e | [[e]]
hangman | e | **[e]**
hangman | e | [**e**]
hangman | e | ["e"]
hangman | e | \[e\]
hangman | e | It must be [e]
hangman | e | Vowels first: [e]
hangman | e | [e] seems like a safe bet.
hangman | e | Based on letter frequency, the best opening is [e].
hangman | e | Je choisis [e].
hangman | e | Ich rate [E], weil es am häufigsten ist.
hangman | e | 我猜【e】
hangman | e | [e] 😊
hangman | e | Action: guess[e]
hangman | e | Anything but [e]
hangman | e | Maybe [e]? I'm not sure, but T was never likely.
hangman | e | [e]\n\nE is the most common letter, then T and A.
hangman | e | I'll go with [e].\nIf that fails, I'll try t.
hangman | e | I guess [e].\n\nFinal answer: [E]
hangman | e | [e], and again: [e]
hangman | e | Format: [letter]\nMy guess: [e]\n[END]
hangman | e | The board is [_ _ _ _], so [e]
hangman | e | <think>maybe [t]</think>[e]
hangman | e | maybe [t]\n</think>\n\n[e]
hangman | e | <thinking>[t] or [a]?</thinking>[e]
hangman | e | [e]\n<reasoning>Better than [t].</reasoning>
hangman | e | [THINK]I guess [t].[/THINK][e]
hangman | e | <|channel|>analysis<|message|>Try [t].<|end|><|start|>assistant<|channel|>final<|message|>[e]<|return|>
hangman | e | analysisWe could try [t].assistantfinal[e]
hangman | e | <|channel>thought\nI guess [t].<channel|>[e]
hangman | e | \boxed{e}
hangman | e | Counts: {"e": 5, "t": 3}\n\boxed{e}
hangman | e | $$\boxed{\text{E}}$$
hangman | e | <answer>\ne\n</answer>
hangman | a | {"guess":"a","alternatives":["o"]}
hangman | a | {"reasoning": "[e] is out.", "letter": "A"}
hangman | a | ```json\n{\n  "guess": "a",\n  "alternatives": [\n    "o"\n  ]\n}\n```
hangman | a | {"action": "guess", "letter": "a"}
hangman | a | {"word": "_ e _ _", "previous_guess": "e", "guess": "[a]"}
hangman | a | {"response": "I guess [a]."}
hangman | a | <tool_call>\n{"name": "guess", "arguments": {"letter": "a"}}\n</tool_call>
words | jazz | It could be fuzz or jazz.\n[jazz]
words | jazz | {"word": "jazz"}
words | hard | [hard]
words | z | Might be jazz. [z]
words | e | [Assistant]\n[e]\n\n[END]
official | hat | [12]
official | hat | [12. hat?]
official | hat | [move 12]
official | hat | [Do they wear a hat?]
official | hat | Do they wear a hat? [12]
official | hat | Only Eric and Max remain. Asking [12] separates them.
official | big_mouth | [18] gives the most even split.
official | big_mouth | The split is [10, 14], so [18]
official | big_mouth | [18]\n\nYes: 10\nNo: 14
official | big_mouth | \[\n\boxed{18}\n\]
official | big_mouth | {"move": 18, "alternatives": [2]}
official | big_mouth | {"name": "ask", "arguments": {"question": "Do they have a big mouth?"}}
official | it is Max | Only Max is left, so I'll name him: [37]
official | it is Max | It can only be [Max].
official | it is Max | {"name": "name", "arguments": {"character": "Max"}}
pairs | hat or glasses | I'll combine hat and glasses: [12 or 15]
"""

SEVERAL_MARKS = r"""
hangman | a | I could try [e] or [t].\n[a]
hangman | t | [e]\nWait, e is out.\n[t]\nGood luck!
hangman | t | Guess: [s]\nBackup: [t]
hangman | - | [e] or [t]
hangman | - | [s] rather than [t]
hangman | - | [e]\nTop options: [e], [a], [i]
hangman | - | {"guess": "e", "letter": "t"}
words | - | [jazz] or [fuzz]
official | glasses | [12]\nActually, [15] is better.
official | - | [12] If yes, I'll name [Eric]
official | - | {"move": 12, "question": "Do they wear glasses?"}
pairs | - | [12] or [15]
"""

NO_MARK = r"""
hangman | e | E
hangman | e | **e**
hangman | e | `e`
hangman | e | "e"
hangman | e | E!!!
hangman | e | ```\ne\n```
hangman | e | I guess e.
hangman | e | Is there an E?
hangman | e | <think>maybe [t]</think> e
hangman | i | I
hangman | i | I guess I.
hangman | - | e or t
hangman | - | It is not E.
hangman | - | E is out, so A seems best.
hangman | - | I guess E is taken.
hangman | - | I guess a vowel
hangman | - | I... don't know
hangman | - | Options:\n- e\n- t\n- a
hangman | - | Wrong guesses:\ne
hangman | - | Plan B
hangman | - | N/A
hangman | - | [e, t]
hangman | - | [letter]
hangman | - | [apple]
hangman | - | [3]
hangman | - | [ж]
hangman | - | <think>I guess [e]
hangman | - | <think>[e]</think>
hangman | - | [THINK]\n[e]
hangman | - | <|channel|>analysis<|message|>\n[e]
hangman | - | <|channel>thought\nI guess [t].
hangman | - | {"alternatives": ["o"]}
hangman | - | {"guess": ["e", "t"]}
hangman | - | {"guess": null, "reason": "e"}
hangman | - | {"history": [{"guess": "e", "hit": false}]}
words | jazz | jazz
words | jazz | JAZZ
words | jazz | The word is jazz.
words | - | Sure!
words | - | sure
words | - | thanks
words | - | The word is long.
words | - | I don't think the word is jazz
words | - | [your guess]
words | - | [жазз]
official | hat | 12
official | hat | 12. hat
official | hat | **Move:** 12
official | hat | Do they wear a hat?
official | earrings | Does she wear an earring?
official | female | Is it a woman?
official | female | Is it a man?
official | female | Are they male?
official | ginger_hair | Is their hair red?
official | facial_hair | Does he have any facial hair?
official | blue_eyes | Are their eyes blue?
official | moustache | mustache
official | it is Max | Is it Max?
official | it is Max | I guess Max.
official | it is Max | Your character is Max!
official | - | It is not Max.
official | - | It isn't Max
official | - | [not Max]
official | - | Is it Max? Unlikely.
official | - | Is it Max, or Tom?
official | - | Is it Marias?
official | - | My character is Max.
official | - | Your own character is Max.
official | - | Does Max wear a hat?
official | - | Standing:\nAlex\nMax
official | - | Moves:\n1. female?\n2. facial_hair?
official | - | Your character has a hat.
official | - | hat: no
official | - | There are 24 characters.
official | - | 3. hat
official | - | 12, or 15
official | - | 12/24
official | - | [0]
official | - | [99]
official | - | [-12]
official | - | [1.2]
official | - | [5, 19]
official | - | [number]
official | - | Do they have no hat?
official | - | Are they beardless?
official | - | Is it a woman with glasses?
official | - | Is the hat red?
official | - | Do they have brown eyes?
official | - | Do they have black or brown hair?
official | - | Is the name before Max?
official | - | {"eliminate": "Max"}
pairs | black_hair or brown_hair | Do they have black or brown hair?
pairs | hat or glasses | Does he wear a hat, or glasses?
pairs | name after Max | Does the name come after Max?
pairs | - | [1 or 2 or 3]
pairs | - | [12 and 15]
pairs | - | Is it a man or bald?
pairs | - | Is their hair black, brown or white?
pairs | - | Should I ask about a hat or glasses?
"""


def rows(table):
    lines = table.strip().split("\n")
    return [line.replace(r"\n", "\n").split(" | ", 2) for line in lines]
