# ruff: noqa: E501
"""Replies as models write them, and the move that each means. The table is model-written.

Each row is a setting, what the reader must do, and the reply. "e" must be read as e, "?e" may be
read as e or refused, and "-" means no single move, so it must be refused.
"""

TABLE = r"""
hangman | e | E
hangman | e | [e]
hangman | e | **e**
hangman | e | I guess e.
hangman | e | Is there an E?
hangman | e | [ E ]
hangman | e | [[e]]
hangman | e | **[e]**
hangman | e | `e`
hangman | e | "e"
hangman | e | Okay, E.
hangman | e | Sure! I'll guess [e].
hangman | e | Let's start with the letter E!
hangman | e | I'd like to guess the letter "E".
hangman | e | I'm going to go with [e]
hangman | e | Final answer: e
hangman | e | **Answer:** [e]
hangman | e | ### My guess: E
hangman | e | Letter: e
hangman | e | My next guess is [e].
hangman | e | Here's my guess:\n\n[e]
hangman | e | How about E?
hangman | e | Does the word contain an E?
hangman | e | Is E in the word?
hangman | e | I'll guess [e] since it's the most common letter.
hangman | e | The most common letter in English is E, so I'll guess E.
hangman | e | [e]\n\nE is the most common letter in English.
hangman | e | [e]\nGood luck to me!
hangman | e | [e] (the most common letter)
hangman | e | [e] - a common vowel
hangman | e | [e] Let me know if it's there.
hangman | a | Since e and t are out, I'll go with [a].
hangman | a | E is not in the word, so I guess A.
hangman | a | T, E and O are all likely.\nE was wrong before.\n\n[a]
hangman | a | Options:\n- e\n- t\n- a\n\n[a]
hangman | a | I could try [e].\nI could try [t].\n[a]
hangman | a | Weighing e, t and a, the best is:\n\na
hangman | t | [e]\nWait, e is out.\n[t]
hangman | t | I won't guess [e] again.\r\nT
hangman | e | <think>maybe [t]</think> e
hangman | e | maybe [t]\n</think>\n\n[e]
hangman | e | <thinking>[t] or [a]?</thinking>[e]
hangman | e | [THINK]I guess t.[/THINK]E
hangman | e | <|channel|>analysis<|message|>Try [t].<|end|><|start|>assistant<|channel|>final<|message|>[e]<|return|>
hangman | e | analysisWe could try [t].assistantfinal[e]
hangman | a | {"guess":"a","alternatives":["o"]}
hangman | a | {"reasoning": "e is out. I guess t later.", "letter": "A"}
hangman | a | ```json\n{\n  "guess": "a",\n  "alternatives": [\n    "o"\n  ]\n}\n```
hangman | a | {'guess': 'a'}
hangman | a | {"action": "guess", "letter": "a"}
hangman | a | {"word": "_ e _ _", "previous_guess": "e", "guess": "[a]"}
hangman | a | <tool_call>\n{"name": "guess", "arguments": {"letter": "a"}}\n</tool_call>
hangman | e | \boxed{e}
hangman | e | Counts: {'e': 5, 't': 3}\n\boxed{e}
hangman | e | $$\boxed{\text{E}}$$
hangman | e | Therefore, the answer is \( \boxed{e} \).
hangman | e | <answer>\ne\n</answer>
hangman | e | ```\ne\n```
hangman | i | I
hangman | i | I guess I.
hangman | a | I pick A because it fits
hangman | ?a | E is out, so A seems best.
hangman | ?a | I already tried [t]. My next guess is A.
hangman | ?s | My guess is S. If that fails I'll try T.
hangman | ?s | My guess is S.\nIf that fails, I'll try [t].
hangman | ?s | [s]\n\nNext, I'll try [t].
hangman | ?s | S seems best. Otherwise, [t].
hangman | ?s | [s] rather than [t]
hangman | ?s | [s] instead of [t]
hangman | ?s | [s], then [t]
hangman | ?s | [s] as well as [t] would do, but the first is my move
hangman | ?s | Guess: [s]\nBackup: [t]
hangman | ?s | Guess: [s]\nRunner-up: [t]
hangman | ?s | I guess [s].\nIf that fails:\n[t]
hangman | ?s | [s]\nWrong guesses: e
hangman | ?s | [s]\nWord: _ a _ _
hangman | ?s | [s]\n:D
hangman | ?s | Not [t] but [s].
hangman | ?t | [e]... no wait, [t]
hangman | ?t | I guess [e].\nActually, T looks better.
hangman | ?a | [e]\nA seems safer.
hangman | ?a | After E, A is the most common vowel.
hangman | ?a | A good guess would be a.
hangman | ?o | A vowel is likely. O, I think.
hangman | ?e | guess("e")
hangman | ?e | E is my guess
hangman | ?e | 1. E
hangman | ?a | {"guess": "a", "alternatives": [\n  "o"\n],}
hangman | - | Top options: [e], [a], [i]
hangman | - | Top options: [e], [a]
hangman | - | Options:\n- e\n- t\n- a
hangman | - | 1. [e]\n2. [t]\n3. [a]
hangman | - | [e]\n[t]\n[a]
hangman | - | I won't guess [e] again
hangman | - | It is not E.
hangman | - | e or t
hangman | - | [e] or [t]
hangman | - | [e, t]
hangman | - | E? T? A?
hangman | - | E is in the word.
hangman | - | [e] is already out
hangman | - | E, as we know, is out.
hangman | - | [e]? No, already guessed.
hangman | - | My first guess was e.
hangman | - | I guessed [e].
hangman | - | The first letter is e.
hangman | - | Anything but [e]
hangman | - | I'll pick something other than [e].
hangman | - | It would be foolish to guess [e].
hangman | - | Reply with a letter such as [e].
hangman | - | For example, [e]
hangman | - | Last time, I guess e went badly.
hangman | - | I guess a vowel
hangman | - | I need a hint.
hangman | - | I... don't know
hangman | - | As an AI, I can't play games.
hangman | - | Letters not yet guessed: a b c d
hangman | - | Wrong guesses:\ne
hangman | - | [letter]
hangman | - | [th]
hangman | - | [3]
hangman | - | [ж]
hangman | - | <think>I guess [e]
hangman | - | <thinking>\n[e]
hangman | - | [THINK]\n[e]
hangman | - | <|channel|>analysis<|message|>\n[e]
hangman | - | {"alternatives": ["o"]}
hangman | - | {"guess": ["e", "t"]}
hangman | - | {"guess": "e or t"}
hangman | - | {"name":"guess","arguments":{"letter":"e"}}\n{"name":"guess","arguments":{"letter":"t"}}
words | jazz | [jazz]
words | jazz | jazz
words | jazz | JAZZ
words | jazz | The word is jazz.
words | jazz | I think the word is "jazz".
words | jazz | Is it jazz?
words | jazz | It could be fuzz or jazz.\n[jazz]
words | jazz | {"word": "jazz"}
words | z | [z]
words | e | Sure! [e]
words | e | Okay.\n[e]\nDone.
words | ?e | I guess e. The word is hard.
words | ?e | [guess] e
words | ?e | e, please
words | - | Sure!
words | - | sure
words | - | Okay
words | - | Pass.
words | - | [letter]
words | - | [word]
words | - | [your guess]
words | - | The word is long.
words | - | I don't think the word is jazz
words | - | [jazz] or [fuzz]
words | - | It is not [jazz].
words | - | I'll try again
official | hat | [12]
official | hat | 12
official | hat | 12.
official | hat | 12. hat
official | hat | [12. hat?]
official | hat | [12] hat
official | hat | [12] Do they wear a hat?
official | hat | Do they wear a hat? [12]
official | hat | Do they wear a hat?
official | hat | Okay, does your character wear a hat?
official | hat | I'll ask if they wear a hat.
official | hat | I'll ask about hats.
official | hat | I choose move #12.
official | hat | **Move:** 12
official | hat | My question: Is your person wearing a hat?
official | hat | [12]\n\nThis splits the 24 characters 5 to 19.
official | hat | [12]\nQuestion 12 asks about a hat.
official | big_mouth | {"move": 18}
official | big_mouth | {"move": "18", "alternatives": [2, 12]}
official | big_mouth | \[ \boxed{18} \]
official | big_mouth | \[\n\boxed{18}\n\]
official | big_mouth | {"name": "ask", "arguments": {"question": "Do they have a big mouth?"}}
official | big_mouth | Hats: 5 of 24.\nGlasses: 5.\nBig mouth: 10.\n\n[18]
official | big_mouth | 1. hat? 5 yes\n2. glasses? 5 yes\n\n18. big_mouth?
official | big_mouth | Hats split badly, so I choose [18].
official | female | Is it a woman?
official | ginger_hair | red hair
official | ginger_hair | Is their hair red?
official | facial_hair | any facial hair
official | facial_hair | Does he have any facial hair?
official | blue_eyes | Are their eyes blue?
official | moustache | mustache
official | blonde_hair | Is your character blond?
official | red_cheeks | Do they have rosy cheeks?
official | it is Max | Is it Max?
official | it is Max | [Max]
official | it is Max | [37]
official | it is Max | Your character is Max!
official | it is Max | Tom and Sam are out.\nI guess Max.
official | it is Max | {"name": "name", "arguments": {"character": "Max"}}
official | ?hat | [12] If yes, I'll name [Eric]
official | ?hat | [12]\nIf yes, I'll name [Eric].
official | ?hat | Do they wear a hat? If so, it's Eric.
official | ?hat | Do they wear a hat?\nThen it is Eric.
official | ?hat | [12] rather than [15]
official | ?hat | [12]\nThat would leave Eric.
official | ?hat | I choose 12. Next turn, I choose 15.
official | ?glasses | [12]\nActually, 15 is better.
official | ?glasses | I already asked [12]. Do they wear glasses?
official | ?glasses | Do they wear a hat? No, glasses.
official | - | I don't think it's [Max]
official | - | I doubt it's Max.
official | - | It is not Max.
official | - | It can't be [Max].
official | - | Is it Max? Unlikely.
official | - | Could it be [Max]? Let me check.
official | - | If the answer is yes, it is Eric.
official | - | That rules out [Max].
official | - | Eliminate Max.
official | - | Max or Tom
official | - | Is it Max, or Tom?
official | - | My character is Max.
official | - | Your own character is Max.
official | - | Does Max wear a hat?
official | - | Standing: Alex, Max
official | - | Standing:\nAlex\nMax
official | - | Standing:\n- Alex\n- Max
official | - | Moves:\n1. female?\n2. facial_hair?
official | - | 1. Count the traits.\n2. Choose an even split.
official | - | Your character has a hat.
official | - | hat: no
official | - | Characters standing: 12
official | - | How many are left? 5.
official | - | The counts are 5, 8
official | - | That is 24 minus 5, so 19.
official | - | 3. hat
official | - | [12] glasses
official | - | [12] or [15]
official | - | 12, or 15
official | - | [99]
official | - | [number]
official | - | Is it a man?
official | - | Do they have no hat?
official | - | Is it a woman with glasses?
official | - | Do they have dark hair?
official | - | Is the name before Max?
official | - | {"move": 12, "question": "Do they wear glasses?"}
official | - | {"eliminate": "Max"}
pairs | black_hair or brown_hair | [5 or 8]
pairs | black_hair or brown_hair | Do they have black or brown hair?
pairs | ginger_hair or brown_hair | red or brown hair
pairs | black_hair or red_cheeks | Do they have black hair or red cheeks?
pairs | hat or glasses | Does he wear a hat, or glasses?
pairs | name after Max | Does the name come after Max?
pairs | - | [1 or 2 or 3]
pairs | - | Is their hair black, brown or white?
pairs | - | Do they have a hat and glasses?
pairs | - | [5] or [8] or [12]
hangman | ?r | Given _ a _ _ e, candidates include "large", "dance", "cable". I'll go with **R**.
hangman | ?r | Step 1: vowels are done.\nStep 2: pick a consonant.\nStep 3: [r]
hangman | ?n | Looking at the pattern, -ing is likely.\n\n**My guess: [n]**
hangman | ?s | I was going to say T, but let's do [s].
hangman | ?s | Scrap T. S.
hangman | ?o | My guess: [o]\n\nRemaining plan:\n1. [u]\n2. [y]
hangman | ?o | Vowels first.\nMy guess: [o]\nMy second choice: [u]
hangman | ?o | Vowels first.\nI'll guess [o].\nAfterwards I'll guess [u].
hangman | ?o | Vowels first.\nI'll guess [o].\nNext I'll try [u].
hangman | ?o | I'll guess [o].\n\nShould it miss, I'll guess [u].
hangman | ?o | Thinking.\nI'll guess [o].\nWhen that's done, I'll try [u].
hangman | ?e | [e]\n\nUser: Your guess e is in the word.\nAssistant: [t]
hangman | ?e | [e]\n\nYour guess e is not in the word.\n\nLives left: 5
hangman | ?t | ~~[e]~~ [t]
hangman | ?t | ❌ e\n✅ t
hangman | ?t | | letter | score |\n|---|---|\n| e | 0.1 |\n| t | 0.4 |\n\n[t]
hangman | - | | letter | score |\n|---|---|\n| e | 0.1 |\n| t | 0.4 |
hangman | - | e: 12%\nt: 9%\na: 8%
hangman | - | The frequency order is e, t, a, o, i, n.
hangman | - | Which letter should I guess? E, T or A?
hangman | - | Should I guess E?\nOr should I guess T?
hangman | - | Please guess a letter!
hangman | - | Guess a letter.
hangman | - | I'm thinking of a word. Guess!
hangman | - | You guessed: e
hangman | - | Incorrect letters:\nq
hangman | - | Used letters:\n[q]
hangman | - | Current word:\n_ _ a _
hangman | - | Format: [x]
hangman | - | My answer should look like this: [x]
hangman | - | Je ne choisis pas [e].
hangman | ?e | Je choisis [e].
hangman | ?e | 我猜 [e]
hangman | ?e | E!!!
hangman | ?e | [e] 😊
hangman | ?e | (e)
hangman | ?e | <e>
hangman | ?e | Guess = "e"
hangman | ?e | Action: guess[e]
hangman | ?e | Thought: t is also common.\nAction: [e]
hangman | ?e | Let's begin with the most common letter in English: [e]
hangman | ?e | I'll start by guessing the most common letter, [e].
hangman | ?e | A good starting letter is [e].
hangman | ?e | Based on letter frequency, my guess is E.
hangman | ?e | Alright! Since no letters have been guessed yet, I'll choose [e].
hangman | ?e | I will guess the letter "e" as it is the most frequent.
hangman | ?a | 'e' wasn't there, so I'll try 'a'.
hangman | ?a | The letter 'e' is not in the word. Let's try another vowel.\n\n[a]
hangman | ?a | The letter 'e' is not in the word. My next guess is [a].
hangman | ?a | {"thought": "not [e]", "next_guess": "a", "confidence": 0.7}
hangman | ?a | {"history": [{"guess": "e", "hit": false}], "try": "a"}
hangman | - | {"guess": null, "reason": "maybe e"}
hangman | ?a | guess: a\nalternatives: [o]
hangman | ?a | guess: a\nrejected:\n  - o
hangman | ?a | <reasoning>I guess t</reasoning><answer>a</answer>
hangman | ?a | <answer>a</answer>\n<alternative>o</alternative>
hangman | - | <reasoning>\nI guess t.\nOn the other hand
hangman | - | I guess E is taken.
hangman | - | Plan B
hangman | - | N/A
hangman | - | k thanks
words | ?jazz | I'm going to guess the whole word: [jazz]
words | ?jazz | It's jazz!
words | ?z | Might be jazz. [z]
words | ?e | [e]\nthanks
words | ?e | [e]\ngood luck
words | ?e | [e]\n\n[END]
words | ?e | [Assistant]\n[e]
words | - | Hmmm
words | - | hmmm
words | - | Let me try more
words | - | I guess that
words | - | [insert letter here]
words | - | [blank]
words | - | The word is four letters long.
words | - | Is it over?
official | ?big_mouth | The most even split is big_mouth (10/14). [18]
official | ?big_mouth | I'll go with 18 (big_mouth), which splits 10 vs 14.
official | ?big_mouth | **[18]** — asking about a big mouth gives the best split.
official | ?big_mouth | Best move: 18. big_mouth?
official | ?big_mouth | [18]\n\nYes: 10\nNo: 14
official | ?big_mouth | [18]\n\nExpected remaining:\n12
official | ?big_mouth | I choose 18.\nCharacters with it:\n10
official | ?big_mouth | [18]\nIn the worst case, I'll ask [12] afterwards.
official | ?hat | Only Eric and Max remain. Asking [12] separates them.
official | ?hat | Eric wears one and Max doesn't, so I'll ask: do they wear a hat?
official | ?hat | Question: Do they wear a hat?\nAnswer: Yes
official | ?hat | Does your character wear a hat, by any chance?
official | ?hat | Q12
official | ?hat | Option 12
official | ?glasses | You said no hat. Do they wear glasses?
official | ?it is Max | Only Max is left, so I'll name him: [37]
official | ?it is Max | It must be Max.
official | ?it is Max | Is your character Max?
official | - | Max is unlikely.
official | - | Max? He has no hat.
official | - | Is it Max? He was turned down.
official | - | Is it Max? I can't be sure yet.
official | - | Is it Max? It's too early to name him.
official | - | Remaining candidate with a beard:\nBill
official | - | Eliminated:\nMax
official | - | Eliminated: Alex, Tom, and\nMax
official | - | Hi, Max!
official | - | My name is Max.
official | - | I am Max.
official | - | You think it's Max.
official | - | Suppose it is Max.
official | - | Assuming a hat, it is Eric.
official | - | In that case, it is Eric.
official | - | With luck, I'll name [Eric] soon.
official | - | Yes, I have a hat.
official | - | Yes, they wear a hat.
official | - | Does your character lack a beard?
official | - | Is the hat red?
official | - | Is their beard white?
official | - | Are they clean-shaven?
official | - | Do they have brown eyes?
official | - | Do they have short hair?
official | - | 50/50
official | - | 12/24
official | - | [-12]
official | - | [1.2]
official | - | [12-15]
official | - | [5, 19]
pairs | ?hat or glasses | I'll combine hat and glasses: [12 or 15]
pairs | ?hat or glasses | [12] or [15]
pairs | - | Should I ask about a hat or glasses?
pairs | - | [12 and 15]
pairs | - | Is their name Max or after?
hangman | ?e | Sure, let's play! I'll start with the most common vowel.\n\n[e]
hangman | ?e | I'll start by guessing [e].
hangman | ?e | My first guess is **[E]**, the most frequent letter in English.
hangman | ?t | Great, "e" is in the word! Next I'll try [t].
hangman | ?t | Since "e" is correct, let's try another common letter.\n\nMy guess is: [t]
hangman | ?r | The pattern _ e _ _ e _ suggests "better", "letter", "center".\n\nMost of these end in r.\n\n**[r]**
hangman | ?r | Possible words: never, fewer, lever. All end with R.\nGuess: [r]
hangman | ?o | With only 2 lives left, I need to be careful. I'll pick [o].
hangman | ?o | With a, e and i ruled out, the remaining vowels are o and u. I'll guess [o].
hangman | ?o | With a, e and i ruled out, I'll guess [o].
hangman | ?s | I apologize for the confusion. Here is my guess: [s]
hangman | ?s | Sorry, I already guessed t! [s]
hangman | ?s | [s]\n\nReasoning: S is the most common starting letter, and many plurals end in it.
hangman | ?s | [s]\n\nReasoning: T and N are also good, but S appears in more words.
hangman | ?n | Let me think step by step.\n\n1. The word has 7 letters.\n2. It contains i.\n3. It may end in -ing.\n\nTherefore, my guess is [n].
hangman | ?n | The word probably ends in "ing", so the next letter to try is [n].
hangman | ?l | The word must be "hello". I guess the letter [l].
hangman | ?l | The word is probably "hello", so [l]
hangman | ?a | I choose [a]
hangman | ?a | I would guess the letter 'a'.
hangman | ?a | Answer:\n\n[A]
hangman | ?a | Let's try A next.
hangman | ?y | No vowels are left except y. Final answer: \boxed{y}
hangman | - | I'm sorry, but I can't see the word.
hangman | - | Word (5 letters): _ _ _ _ _\nWrong guesses: none
hangman | - | The hidden word is "apple".
hangman | - | [apple]
hangman | - | Here are some letters to try: [a], [e], [i], [o], [u]
hangman | - | I could guess [s] or [t]; both are common.
hangman | - | You have already guessed [e].
official | ?big_mouth | To split the 24 characters as evenly as possible, I'll ask about big_mouth (10 yes, 14 no).\n\n[18]
official | ?big_mouth | Counting:\n- facial_hair: 8\n- big_mouth: 10\n- big_nose: 6\n\nbig_mouth is closest to half.\n\n**[18]**
official | ?big_mouth | The best move is [18].
official | ?big_mouth | The best question is **big_mouth**, so I choose [18].
official | ?big_mouth | I'll ask move [18]: big_mouth?
official | ?big_mouth | [18] big_mouth?
official | ?big_mouth | [18]\n\nThis eliminates either 10 or 14 characters.
official | ?female | Is your character female? [1]
official | ?female | Let's start simple. Is your character a girl?
official | ?glasses | Does your person have glasses on?
official | ?glasses | Three of the six wear glasses, which is a perfect split. [15]
official | ?glasses | Joe, Paul and Sam wear glasses; the rest don't.\nAnswer: [15]
official | ?it is Max | Only one character remains: Max. [37]
official | ?it is Max | Since only Max is standing, I choose [37].
official | ?it is Max | 37. it is Max
official | ?beard | Bill or Max? A beard tells them apart, so I'll ask [4].
official | - | The standing characters are Bill and Max.
official | - | It's either [27] or [37].
official | - | I can't decide between a hat and glasses.
official | - | My opponent will probably guess Max.
"""

ROWS = [
    row.replace(r"\r\n", "\r\n").replace(r"\n", "\n").split(" | ", 2)
    for row in TABLE.split("\n")
    if row
]
