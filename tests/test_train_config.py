import json

import pytest

from guessgym import GuessGymError
from guessgym.agents.config_files import bundled_names
from guessgym.agents.training.config import BUNDLED, load_train_config

TEXT = 'game = "hangman"\n[env]\nwords = "wörter.txt"\nlives = "none"\n[rl]\nsteps = 7\n'


@pytest.mark.parametrize("name", bundled_names(BUNDLED))
def test_bundled_configs_load(name):
    assert name.startswith(load_train_config(name).game)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_reads_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "c.toml").write_text(TEXT, encoding, newline="\r\n")
    config = load_train_config(tmp_path / "c.toml")
    assert config.env == {"words": str(tmp_path / "wörter.txt"), "lives": None}
    assert (config.rl.steps, config.rl.algorithm) == (7, "maskable-ppo")


def test_names_stay_names_and_paths_follow_the_config(tmp_path):
    text = 'game = "guess-who"\nopponents = ["self", "old.npz"]\nenv.board = "classic"'
    (tmp_path / "c.toml").write_text(text)
    config = load_train_config(tmp_path / "c.toml")
    assert config.opponents == {"self": 1, str(tmp_path / "old.npz"): 1}
    assert config.env == {"board": "classic"}
    (tmp_path / "c.toml").write_text(text.replace("classic", "random:seed=3"))
    assert load_train_config(tmp_path / "c.toml").env == {"board": "random:seed=3"}


def test_paths_follow_a_config_named_from_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "c.toml").write_text('game = "hangman"\nenv.words = "words.txt"')
    assert load_train_config("~/c.toml").env == {"words": str(tmp_path / "words.txt")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('gmae = "hangman"', r"unknown key 'gmae' \(did you mean 'game'"),
        ('game = "hangman"\nrl.step = 1', r"unknown key 'rl.step' \(did you mean 'steps'"),
        ("seed = 1", "'game' is missing"),
        ('game = "chess"', "unknown game 'chess'"),
        ('game = "hangman"\nrl.steps = 0', "'rl.steps' is 0"),
        ('game = "hangman"\nrl.learning_rate = nan', "rl.learning_rate"),
        ('game = "hangman"\nrl.algorithm = "a2c"', "'maskable-ppo', 'ppo' or 'dqn'"),
        ('game = "hangman"\nenv.split = "test"', "must not train on the test split"),
        ('game = "hangman"\nopponents = ["naive"]', "hangman has no opponents"),
        ('game = "hangman"\nstart_from = "a.npz"\nnetwork.width = 8', "its own network"),
        ('game = "hangman"\nrl = { envs = 4096, rollout = 4096 }', "envs times rollout"),
        ("version = 2\nnovelty = 1", "version 2.*upgrade"),
        ("game = ", "not valid TOML"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(tmp_path, text, message):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(GuessGymError, match=message) as caught:
        load_train_config(tmp_path / "c.toml")
    assert "\n" not in str(caught.value)


def test_changes_replace_any_key_and_leave_the_rest():
    changes = {"rl.steps": 5, "env.words": "mine.txt", "opponents": "dodge,minimax"}
    config = load_train_config("adversarial-hangman-fast", changes)
    assert (config.rl.steps, config.rl.algorithm) == (5, "native-ppo")
    assert config.env == {"split": "train", "words": "mine.txt"}
    assert config.opponents == {"dodge": 1, "minimax": 1}


def test_a_list_of_boards_follows_the_config_and_a_list_of_words_is_left_alone(tmp_path):
    path = tmp_path / "c.toml"
    path.write_text('game = "guess-who-boards"\nenv.boards = ["classic", "a.csv"]')
    assert load_train_config(path).env == {"boards": ["classic", str(tmp_path / "a.csv")]}
    path.write_text('game = "hangman"\nenv.words = ["none", "a.csv"]')
    assert load_train_config(path).env == {"words": ["none", "a.csv"]}


def test_list_names_a_quick_and_a_strongest_config_for_each_game(cli):
    for game in json.loads(cli("list", "--json").out):
        configs = game["train_configs"]
        assert list(configs) == ["quick", "strongest"]
        assert {load_train_config(name).game for name in configs.values()} == {game["game"]}
    assert "hangman-windows" in cli("list").out
