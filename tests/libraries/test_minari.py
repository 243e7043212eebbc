import gymnasium as gym
import minari
import pytest

from guessgym.envs.wrappers import EvenInfo

pytestmark = pytest.mark.filterwarnings("ignore:.*is set to None")


def test_the_example_learns(gains):
    assert gains("minari_cloning.py")["clone"] > 3


@pytest.mark.parametrize(
    ("name", "arguments", "secret"),
    [("AdversarialHangman", {"transparent": True}, "word"), ("GuessWho", {}, "character")],
)
def test_the_infos_and_the_environment_come_back(name, arguments, secret, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = EvenInfo(gym.make(f"guessgym/{name}-v0", **arguments))
    env = minari.DataCollector(env, record_infos=True)
    info, over = env.reset(seed=0)[1], False
    while not over:
        *_, over, _, info = env.step(info["action_mask"].argmax())
    env.create_dataset("game/first-v0")
    dataset = minari.load_dataset("game/first-v0")
    [game] = dataset
    assert [text.decode() for text in game.infos[secret]] == [""] * len(game) + [info[secret]]
    assert (dataset.recover_environment().reset(seed=0)[0] == game.observations[0]).all()
