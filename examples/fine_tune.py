"""Fine-tune a small chat model on a CPU, and score it on unseen words beside two baselines.

Needs `pip install trl`, and the chats that this command writes. The model is downloaded.

    guessgym export hangman unigram --format completion --episodes 100 --set lives=none \
        --out chats.jsonl
"""

import argparse
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from datasets import load_dataset
from scipy import stats
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import SFTConfig, SFTTrainer

import guessgym
from guessgym.envs.wrappers import TextGame

TRAINED_LAYERS = 10
UNSEEN: dict[str, Any] = {"split": "test", "lives": None}


def short_chat(prompt: str) -> list[dict[str, str]]:
    """Without the rules and the request, which never change and are over half of the tokens."""
    position = "\n\n".join(prompt.split("\n\n")[1:-1])
    return [{"role": "system", "content": "Hangman"}, {"role": "user", "content": position}]


class CpuTrainer(SFTTrainer):  # type: ignore[misc]
    """The same loss. On a CPU, TRL also scores the prompt's tokens, which doubles the time."""

    def compute_loss(self, model: Any, inputs: Any, **unused: Any) -> Any:
        labels = inputs["labels"][:, 1:]
        states = model.model(inputs["input_ids"], inputs["attention_mask"]).last_hidden_state
        logits = model.lm_head(states[:, :-1][labels >= 0])
        return torch.nn.functional.cross_entropy(logits.float(), labels[labels >= 0])


def fine_tune(model: Any, tokenizer: Any, chats: str, steps: int, seed: int) -> None:
    rows = load_dataset("json", data_files=chats, split="train")
    rows = rows.map(lambda row: {"prompt": short_chat(row["prompt"][0]["content"])})
    model.requires_grad_(False)
    model.model.layers[-TRAINED_LAYERS:].requires_grad_(True)
    settings = SFTConfig(
        max_steps=steps,
        max_length=None,
        per_device_train_batch_size=4,
        learning_rate=5e-4,
        warmup_steps=10,
        seed=seed,
        use_cpu=True,
        gradient_checkpointing=False,
        save_strategy="no",
    )
    CpuTrainer(model, settings, train_dataset=rows, processing_class=tokenizer).train()
    model.eval()


def play(model: Any, tokenizer: Any, words: list[str]) -> tuple[list[float], list[bool]]:
    """Each game's mistakes, and which replies were unreadable. A turn of all games is a batch."""
    games = [TextGame(gym.make("guessgym/Hangman-v0", **UNSEEN)) for _ in words]
    prompts = {n: games[n].reset(options={"word": word})[0] for n, word in enumerate(words)}
    mistakes, unreadable = [0.0] * len(words), []
    while prompts:
        chats = [short_chat(prompt) for prompt in prompts.values()]
        batch = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_tensors="pt"
        )
        tokens = model.generate(**batch, max_new_tokens=3, do_sample=False, use_cache=True)
        replies = tokenizer.decode(tokens[:, batch.input_ids.shape[1] :], skip_special_tokens=True)
        for n, reply in zip(list(prompts), replies, strict=True):
            prompts[n], reward, terminated, _, info = games[n].step(reply)
            mistakes[n] -= float(reward)
            unreadable.append("unreadable" in info)
            if terminated:
                del prompts[n]
    return mistakes, unreadable


def show(name: str, mistakes: Any) -> None:
    count = len(mistakes)
    margin = stats.t.ppf(0.975, count - 1) * np.std(mistakes, ddof=1) / np.sqrt(count)
    print(f"{name}: {np.mean(mistakes):.2f} ± {margin:.2f} mistakes")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chats")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--steps", type=int, default=200, help="0 scores the model as it is")
    parser.add_argument("--seed", type=int, default=0, help="of the training")
    parser.add_argument("--games", type=int, default=30)
    options = parser.parse_args()
    tokenizer = AutoTokenizer.from_pretrained(options.model, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.bfloat16)
    if options.steps:
        fine_tune(model, tokenizer, options.chats, options.steps, options.seed)
    for baseline in ("unigram", "random"):
        played = guessgym.evaluate(
            baseline, "hangman", episodes=options.games, **UNSEEN
        ).per_episode
        show(baseline, played.scores)
    mistakes, unreadable = play(model, tokenizer, played.cases)
    show(options.model, mistakes)
    show("the model less random, word by word", mistakes - played.scores)
    print(f"{sum(unreadable)} of {len(unreadable)} replies were unreadable")
