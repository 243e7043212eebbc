import socket
import threading
import time

import datasets
import gymnasium as gym
import pytest
import uvicorn
from openenv.core import GenericEnvClient

import guessgym
from guessgym.app.cli import main
from guessgym.envs.wrappers import TextGame
from guessgym.envs.wrappers.openenv import make_app


def test_datasets_loads_the_chats(tmp_path):
    out = tmp_path / "chats.jsonl"
    with pytest.raises(SystemExit):
        main(["export", "guess-who", "greedy", "--episodes", "20", "--out", str(out)])
    chats = datasets.Dataset.from_json(str(out), cache_dir=str(tmp_path))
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
                assert (result.observation["prompt"], result.reward) == (prompt, reward)
                assert (result.done, result.metadata["move"]) == (
                    terminated or truncated,
                    info["move"],
                )
                playing[client] = local, info
                if result.done:
                    assert result.metadata["is_success"] == info["is_success"]
                    del playing[client]
