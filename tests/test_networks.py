"""Each network in NumPy and as a torch module, on the CPU and off it."""

import sys

import numpy as np
import pytest
import torch
from tiny_policies import BRIEF_WARM_START, NATIVE_RL, batch, positions, random_policy
from tiny_policies import training_config as config
from torch.fx.experimental import _config as tracing
from torch.overrides import TorchFunctionMode

from guessgym.agents.policies import hangman_tables
from guessgym.agents.policies.layers import Layers
from guessgym.agents.policies.policy import Policy
from guessgym.agents.training import trainer
from guessgym.agents.training.torch_network import TorchLayers, TorchNetwork

KINDS = [("hangman", kind) for kind in ("convolution", "pairs", "windows", "mlp")]
KINDS += [("guess-who-boards", "counts")]
KINDS += [("guess-who", kind) for kind in ("splits", "sizes", "mlp")]


def both_forms(game, kind):
    words = {"words": ["a", "banana", "z" * 32, "of"]} if game == "hangman" else {}
    env = batch(game, 10, **words)
    saved = random_policy(env.setup, game, kind)
    policy = Policy(env.setup, saved)
    module = TorchNetwork(policy.network)
    module.load_arrays(saved.weights)
    return policy, module, positions(env)


@pytest.mark.parametrize(("game", "kind"), KINDS)
def test_a_game_scores_the_same_alone_in_a_batch_and_in_torch(game, kind):
    policy, module, seen = both_forms(game, kind)
    alone = np.vstack([policy.scores(row[None]) for row in seen])
    np.testing.assert_allclose(policy.scores(seen), alone, atol=2e-3)
    np.testing.assert_allclose(module(torch.tensor(seen)).detach(), alone, atol=2e-3)
    best = np.where(policy.setup.allowed(seen), alone, -np.inf)
    chosen = best[np.arange(len(seen)), policy.predict(seen)[0]]
    np.testing.assert_allclose(chosen, best.max(axis=1), atol=2e-3)


@pytest.mark.parametrize(("game", "kind"), KINDS[:-1])
@pytest.mark.filterwarnings("ignore")
def test_a_network_compiles(game, kind):
    _, module, seen = both_forms(game, kind)
    graphs, seen = [], torch.tensor(seen)
    torch.compiler.reset()
    compiled = torch.compile(module, backend=lambda graph, inputs: graphs.append(graph) or graph)
    torch.testing.assert_close(compiled(seen), module(seen))
    assert graphs


@pytest.mark.parametrize("kind", ["pairs", "windows"])
def test_rows_are_found_in_integers_and_are_those_that_exact_floats_gave(kind):
    policy, _, seen = both_forms("hangman", kind)
    factors = policy.network.constants()["factors"]
    _, near = hangman_tables._near_blanks(Layers({}), seen, (len(factors) - 3) // 2)
    exact = near.astype(np.float32) @ factors.astype(np.float32)
    in_torch = TorchLayers({}, torch.zeros(1), torch.float32).integer_product(
        torch.tensor(near), torch.tensor(factors)
    )
    for sums in Layers({}).integer_product(near, factors), in_torch.numpy():
        assert sums.dtype == np.int64
        np.testing.assert_array_equal(sums, exact)


def test_looking_rows_up_has_the_gradient_of_plain_indexing():
    generator = torch.Generator().manual_seed(0)
    table = torch.randn(30, 4, generator=generator, requires_grad=True)
    rows = torch.randint(25, (9, 5), generator=generator)
    weights = torch.randn(9, 4, generator=generator)
    sums = TorchLayers({}, table, torch.float32).look_up(table, rows), table[rows].sum(1)
    torch.testing.assert_close(*sums)
    torch.testing.assert_close(*(torch.autograd.grad(each, table, weights) for each in sums))


class OnlyMeta(TorchFunctionMode):
    """Stands in for a GPU. The meta device holds no numbers, so what is read from it is zeros."""

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        name, keywords = getattr(function, "__name__", ""), keywords or {}
        if name in ("numpy", "item", "tolist") and arguments[0].is_meta:
            assert name != "numpy" or keywords.get("force")
            return getattr(torch.zeros_like(arguments[0], device="cpu"), name)()
        given = torch.utils._pytree.tree_leaves((arguments, keywords))
        devices = {each.device.type for each in given if torch.is_tensor(each) and each.dim()}
        assert len(devices) <= 1 or name == "_has_compatible_shallow_copy_type", name
        return function(*arguments, **keywords)


@pytest.mark.parametrize(("game", "kind"), KINDS[:-1])
@pytest.mark.filterwarnings("ignore:.*copying from a non-meta")
@tracing.patch(meta_nonzero_assume_all_nonzero=True)
def test_a_training_resumes_on_another_device_and_no_tensor_strays(monkeypatch, game, kind):
    # Fused Adam takes a GPU or a CPU, but not the meta device.
    adam = sys.modules["torch.optim.adam"]
    monkeypatch.setattr(adam, "_device_dtype_check_for_fused", lambda *unused: None)
    network = {"kind": kind, "width": 8, "depth": 1, "rows": 64}
    rl = NATIVE_RL | {"rollout": 2, "epochs": 1}
    settings = config(game, network=network, warm_start=BRIEF_WARM_START, rl=rl)
    on_cpu = trainer.Trainer(settings).phases
    for phase in on_cpu:
        phase.run_round(0, phase.stride, 0, lambda done: None)
    monkeypatch.setattr(trainer, "find_device", lambda name: torch.device("meta"))
    for begun, phase in zip(on_cpu, trainer.Trainer(settings).phases, strict=True):
        phase.restore(begun.state())
        with OnlyMeta():
            phase.run_round(0, phase.stride, 0, lambda done: None)
        assert all(weight.is_meta for weight in phase.module.parameters())
        assert any(weight.grad is not None for weight in phase.module.parameters())
