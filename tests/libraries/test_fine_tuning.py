import socket
import threading
import time
from pathlib import Path

import datasets
import gymnasium as gym
import httpx2
import pytest
import tokenizers
import transformers
import trl
import uvicorn
from openenv.core import GenericEnvClient

import guessgym
from guessgym.app.cli import main
from guessgym.envs.wrappers import TextGame, tool_environment
from guessgym.envs.wrappers.openenv import Reply, TextEnvironment, make_app

QUICK = {"use_cpu": True, "bf16": False, "save_strategy": "no", "gradient_checkpointing": False}


def exported(folder, *arguments):
    out = folder / "chats.jsonl"
    with pytest.raises(SystemExit):
        main(["export", *arguments, "--out", str(out)])
    return datasets.Dataset.from_json(str(out), cache_dir=str(folder))


def tiny_model(chats):
    """Random weights, Qwen's chat template, and tokens learned from the chats. No download."""
    template = (Path(trl.__file__).parent / "chat_templates/qwen2_5.jinja").read_text()
    words = tokenizers.ByteLevelBPETokenizer()

    def wrapped():
        return transformers.PreTrainedTokenizerFast(
            tokenizer_object=tokenizers.Tokenizer.from_str(words.to_str()),
            chat_template=template,
            eos_token="<|im_end|>",
            pad_token="<|endoftext|>",
        )

    texts = [
        wrapped().apply_chat_template(
            row["prompt"] + row["completion"], row.get("tools"), tokenize=False
        )
        for row in chats
    ]
    words.train_from_iterator(texts, special_tokens=["<|im_start|>", "<|im_end|>", "<|endoftext|>"])
    tokenizer = wrapped()
    transformers.set_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 2}
    config = transformers.Qwen2Config(vocab_size=len(tokenizer), **sizes, **heads)
    return transformers.Qwen2ForCausalLM(config), tokenizer


def test_sft_takes_its_loss_on_the_reply_alone(tmp_path):
    chats = exported(tmp_path, "hangman", "unigram", "--episodes", "2", "--format", "completion")
    model, tokenizer = tiny_model(chats)
    settings = trl.SFTConfig(
        str(tmp_path), max_steps=4, learning_rate=0.01, logging_steps=1, **QUICK
    )
    trainer = trl.SFTTrainer(model, settings, train_dataset=chats, processing_class=tokenizer)
    labels = trainer.data_collator([trainer.train_dataset[0]])["labels"]
    assert tokenizer.decode(labels[labels >= 0]) == "[e]<|im_end|>\n"
    trainer.train()
    assert trainer.state.log_history[3]["loss"] < trainer.state.log_history[0]["loss"]


def test_sft_keeps_every_row_of_a_long_chat_as_the_manual_sets_it_up(tmp_path):
    chats = exported(tmp_path, "guess-who", "greedy", "--episodes", "2", "--format", "tools")
    model, tokenizer = tiny_model(chats)
    settings = trl.SFTConfig(str(tmp_path), max_length=None, **QUICK)
    trainer = trl.SFTTrainer(model, settings, train_dataset=chats, processing_class=tokenizer)
    rows = list(trainer.train_dataset)
    assert len(rows) == len(chats)
    assert max(len(row["input_ids"]) for row in rows) > trl.SFTConfig.max_length
    for labels in trainer.data_collator(rows)["labels"]:
        assert "<tool_call>" in tokenizer.decode(labels[labels >= 0])


def test_grpo_plays_with_the_tools_that_sft_taught(tmp_path):
    (words := tmp_path / "words.txt").write_text("a\ne\n")
    options = ["--episodes", "8", "--format", "tools", "--set", f"words={words}"]
    chats = exported(tmp_path, "hangman", "candidates", *options)
    factory = tool_environment("hangman", words=words)
    assert chats[0]["tools"] == [transformers.utils.get_json_schema(factory().guess)]
    model, tokenizer = tiny_model(chats)
    settings = trl.SFTConfig(
        str(tmp_path), max_steps=150, learning_rate=0.01, per_device_train_batch_size=2, **QUICK
    )
    trl.SFTTrainer(model, settings, train_dataset=chats, processing_class=tokenizer).train()
    rows = [{"prompt": [{"role": "user", "content": ""}], "seed": seed} for seed in range(4)]
    settings = trl.GRPOConfig(
        str(tmp_path),
        max_steps=2,
        num_generations=4,
        per_device_train_batch_size=4,
        max_completion_length=300,
        temperature=0.7,
        logging_steps=1,
        **QUICK,
    )
    trainer = trl.GRPOTrainer(
        model,
        args=settings,
        train_dataset=datasets.Dataset.from_list(rows),
        processing_class=tokenizer,
        environment_factory=factory,
    )
    trainer.train()
    steps = trainer.state.log_history[:2]
    assert all(step["tools/call_frequency"] > 0 for step in steps)
    # An unfinished game gets less than a lost one.
    assert max(step["reward"] for step in steps) >= -6


def test_datasets_loads_the_chats(tmp_path):
    chats = exported(tmp_path, "guess-who", "greedy", "--episodes", "20")
    assert set(chats["episode"]) == set(range(20))
    assert [message["role"] for message in chats[0]["messages"]] == ["user", "assistant"]
    assert chats[0]["messages"][1]["content"] == "[18]"


@pytest.fixture(params=["Hangman-v0", "AdversarialHangman-v0", "GuessWho-v0"])
def served(request):
    env_id = f"guessgym/{request.param}"
    server = uvicorn.Server(uvicorn.Config(make_app(env_id, retries=1), log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        yield env_id, f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


def test_two_openenv_clients_play_their_own_seeded_games(served):
    env_id, url = served
    with GenericEnvClient(base_url=url).sync() as one, GenericEnvClient(base_url=url).sync() as two:
        playing, openings = {}, set()
        for seed, client in enumerate([one, two]):
            local = TextGame(gym.make(env_id), retries=1)
            prompt, info = local.reset(seed=seed)
            assert client.reset(seed=seed).observation["prompt"] == prompt
            openings.add(prompt)
            playing[client] = local, info
        assert len(openings) == 2
        agent = guessgym.make_agent("greedy" if "Who" in env_id else "bigram", local)
        one.step({"reply": ""})
        playing[one][0].step("")
        while playing:
            for client, (local, info) in list(playing.items()):
                reply = local.reply_for(agent.predict(info["observation"])[0])
                prompt, reward, terminated, truncated, info = local.step(reply)
                result = client.step({"reply": reply})
                assert result.observation["prompt"] == prompt
                assert result.metadata["game_reward"] == reward
                assert (result.done, result.metadata["move"]) == (
                    terminated or truncated,
                    info["move"],
                )
                playing[client] = local, info
                if result.done:
                    assert result.metadata["is_success"] == info["is_success"]
                    del playing[client]


@pytest.mark.parametrize("options", [{}, {"retries": 1, "unreadable_penalty": 5}])
@pytest.mark.parametrize("game", ["hangman", "guess-who"])
def test_through_openenv_stopping_never_pays(game, options):
    env = TextEnvironment(game, **options)
    for seed in range(5):
        seen, replies = env.reset(seed=seed), iter(["", *"etaoinshrdlucmfwypvbgkjqxz"])
        while not seen.done:
            seen = env.step(Reply(reply=next(replies)))
            assert seen.reward > 0


def test_through_openenv_a_finished_game_pays_by_its_mistakes():
    env = TextEnvironment("hangman", {"lives": 8})
    env.reset(word="jazz")
    assert sum(env.step(Reply(reply=letter)).reward for letter in "etjaz") == pytest.approx(7)


def test_decoded_replies_are_read_and_plain_http_is_told_what_to_use(served):
    env_id, url = served
    move, label = (18, "big_mouth") if "Who" in env_id else ("e", "e")
    with GenericEnvClient(base_url=url).sync() as client:
        # As verifiers sends the replies 18 and [18], and whole objects.
        objects = [{"move": move}, {"thought": "Hmm", "reply": f"[{move}]"}]
        for action in [{"reply": move}, {"reply": [move]}, *objects]:
            client.reset(seed=0)
            assert client.step(action).metadata["move"] == label
    with httpx2.Client(base_url=url, trust_env=False) as plain:
        assert plain.post("/reset", json={}).status_code == 200
        answer = plain.post("/step", json={"action": {"reply": "[e]"}})
    assert (answer.status_code, "WebSocket" in answer.text) == (409, True)
