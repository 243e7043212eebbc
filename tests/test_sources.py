"""Every kind of source in every role: code runs with the user's consent, and never without."""

import pytest
from tiny_policies import BRIEF_WARM_START

import guessgym
from guessgym import GuessGymError

NETWORK = """
import os, pathlib, torch

pathlib.Path(os.environ["SIGN"]).touch()

class Net(torch.nn.Module):
    def __init__(self, setup):
        super().__init__()
        self.layer = torch.nn.Linear(setup.observation_space.shape[0], setup.action_count)

    def forward(self, observations):
        return self.layer(observations.float())
"""
TRAINING = {
    "game": "guess-who",
    "warm_start": BRIEF_WARM_START | {"steps": 32, "rounds": 1, "teacher": "greedy"},
    "validation": {"games": 4},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    (folder / "net.py").write_text(NETWORK)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIGN", str(folder / "sign"))
        config = TRAINING | {"network": {"kind": f"{folder}/net.py:Net"}}
        guessgym.train(config, folder, allow_code=True)
    return folder


@pytest.fixture
def sign(tmp_path, monkeypatch):
    """The file that a user's code makes as soon as it runs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGN", str(tmp_path / "sign"))
    return tmp_path / "sign"


def experiment(own=None, **study):
    plain = {"name": "s", "game": "guess-who", "episodes": 4, "reference": "greedy"}
    agents = {"mine": own} if own else {}
    return {"agents": agents, "study": [plain | {"agents": [*agents] or ["naive"]} | study]}


def trained(**changes):
    return experiment({"train": TRAINING | changes, "seeds": [0]})


IN_A_RUN = {
    "agent": lambda source: experiment(agents=[source]),
    "policy": lambda source: experiment({"policy": source}),
    "reference": lambda source: experiment(reference=source),
    "opponent": lambda source: experiment(env={"opponent": source}),
    "teacher": lambda source: trained(warm_start=TRAINING["warm_start"] | {"teacher": source}),
    "start_from": lambda source: trained(start_from=source),
}


@pytest.mark.parametrize("role", IN_A_RUN)
def test_a_policys_own_network_runs_only_with_consent(folder, sign, role):
    config = IN_A_RUN[role](str(folder / "policy.npz"))
    for _ in ("beginning", "resuming"):
        with pytest.raises(GuessGymError, match="--allow-code"):
            guessgym.run_experiment(config, "out")
        assert not sign.exists()
        assert not guessgym.run_experiment(config, "out", allow_code=True).failures
        sign.unlink(missing_ok=True)
