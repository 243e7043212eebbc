"""Fine-tune a small chat model on a CPU, and score it on unseen words beside two baselines.

Needs `pip install trl`, and the chats that this command writes. The model is downloaded.

    guessgym export hangman unigram --format completion --episodes 100 --set lives=none \
        --out chats.jsonl
"""

import argparse
from typing import Any

import numpy as np
import torch
from datasets import load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import SFTConfig, SFTTrainer

import guessgym

TRAINED_LAYERS = 10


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


def player(model: Any, tokenizer: Any) -> guessgym.LanguageModel:
    def reply(prompt: str) -> str:
        chat = tokenizer.apply_chat_template(
            short_chat(prompt), add_generation_prompt=True, return_tensors="pt"
        )
        tokens = model.generate(**chat, max_new_tokens=3, do_sample=False, use_cache=True)
        return str(tokenizer.decode(tokens[0, chat.input_ids.shape[1] :], skip_special_tokens=True))

    return guessgym.LanguageModel(reply)


def show(name: str, agent: Any, games: int) -> None:
    result = guessgym.evaluate(agent, "hangman", episodes=games, split="test", lives=None)
    error = np.std(result.per_episode.scores, ddof=1) / np.sqrt(games)
    replies = " {unreadable} of {replies} replies unreadable".format_map(result.usage)
    print(
        f"{name}: {result.mean_score:.2f} mistakes (standard error {error:.2f})"
        + (replies if result.transcripts else "")
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chats")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--steps", type=int, default=200, help="0 scores the model as it is")
    parser.add_argument("--seed", type=int, default=0, help="of the training")
    parser.add_argument("--games", type=int, default=30)
    options = parser.parse_args()
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.bfloat16)
    if options.steps:
        fine_tune(model, tokenizer, options.chats, options.steps, options.seed)
    for baseline in ("random", "unigram"):
        show(baseline, baseline, options.games)
    show(options.model, player(model, tokenizer), options.games)
