"""A Hugging Face chat model plays in this process, and a baseline plays the same games.

Needs `pip install transformers torch`. The model is downloaded on first use.
"""

import argparse
from collections.abc import Callable

import guessgym

BASELINES = {"Hangman-v0": "unigram", "AdversarialHangman-v0": "unigram", "GuessWho-v0": "greedy"}


def chat_model(name: str) -> Callable[[str], str]:
    from transformers import pipeline

    generate = pipeline("text-generation", model=name)

    def reply(prompt: str) -> str:
        # A small model recites the rules unless its reply is begun for it.
        chat = [{"role": "user", "content": prompt}, {"role": "assistant", "content": "I choose ["}]
        [result] = generate(chat, max_new_tokens=4, do_sample=False)
        return str(result["generated_text"][-1]["content"])

    return reply


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--game", choices=BASELINES, default="Hangman-v0")
    parser.add_argument("--games", type=int, default=5)
    options = parser.parse_args()
    env_id, baseline = f"guessgym/{options.game}", BASELINES[options.game]
    print(f"{baseline}: {guessgym.evaluate(baseline, env_id, episodes=options.games)}")
    model = guessgym.LanguageModel(chat_model(options.model))
    result = guessgym.evaluate(model, env_id, episodes=options.games)
    usage = result.usage
    print(
        f"{options.model}: {result}, {usage['unreadable']} of {usage['replies']} replies unreadable"
    )
