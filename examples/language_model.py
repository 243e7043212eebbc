"""A Hugging Face chat model plays through the text wrapper, and a baseline plays the same games.

Needs `pip install transformers torch`. The model is downloaded on first use.
"""

import argparse
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

import guessgym
from guessgym.envs.wrappers import TextGame

# From a prompt and the info to a reply.
Replier = Callable[[str, dict[str, Any]], str]

BASELINES = {"Hangman-v0": "unigram", "AdversarialHangman-v0": "unigram", "GuessWho-v0": "greedy"}


def chat_model(name: str) -> Replier:
    from transformers import pipeline  # type: ignore[import-not-found, unused-ignore]

    generate = pipeline("text-generation", model=name)

    def reply(prompt: str, info: dict[str, Any]) -> str:
        # A small model recites the rules unless its reply is begun for it.
        chat = [{"role": "user", "content": prompt}, {"role": "assistant", "content": "I choose ["}]
        [result] = generate(chat, max_new_tokens=4, do_sample=False)
        return str(result["generated_text"][-1]["content"])

    return reply


def baseline(name: str, env: TextGame) -> Replier:
    agent = guessgym.make_agent(name, env, seed=0)
    return lambda prompt, info: env.reply_for(agent.predict(info["observation"])[0])


def score(env: TextGame, reply: Replier, games: int) -> str:
    returns, wins, unreadable = np.zeros(games), 0, []
    for game in range(games):
        prompt, info = env.reset(seed=game)
        over = False
        while not over:
            prompt, reward, terminated, truncated, info = env.step(reply(prompt, info))
            returns[game] += float(reward)
            unreadable.append("unreadable" in info)
            over = terminated or truncated
        wins += info["is_success"]
    return (
        f"won {wins} of {games}, mean return {returns.mean():.2f}, "
        f"{sum(unreadable)} of {len(unreadable)} replies unreadable"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--game", choices=BASELINES, default="Hangman-v0")
    parser.add_argument("--games", type=int, default=5)
    options = parser.parse_args()
    env = TextGame(gym.make(f"guessgym/{options.game}"))
    name = BASELINES[options.game]
    print(f"{name}: {score(env, baseline(name, env), options.games)}")
    print(f"{options.model}: {score(env, chat_model(options.model), options.games)}")
