"""One step of training: the loss and the optimisers."""

import math

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from restorecli.training.batches import Batch
from restorecli.training.losses import make_loss
from restorecli.training.optimiser import Muon, Optimisers
from restorecli.training.recipe import Recipe

RECIPE = Recipe(task="sr", damage="bicubic", network={}, data=[{"folder": ""}], minutes=1, patch=8)


def loss_of(error, **settings):
    """The loss of an enlargement by 2 that is off by `error`."""
    batch = Batch(error[..., ::2, ::2], torch.zeros(1, 6), torch.zeros_like(error), 2)
    return float(make_loss(RECIPE.changed(**settings), torch.device("cpu"))(error, batch))


@given(st.none() | st.integers(1, 20), st.floats(0, 1))
def test_an_even_error_costs_the_same_in_any_window(window, error):
    loss = loss_of(torch.full((2, 3, 16, 16), error), window=window)
    assert loss == pytest.approx(math.log(error**2 + RECIPE.floor), abs=1e-4)


def test_each_window_counts_alike():
    error = torch.zeros(1, 3, 16, 16)
    error[..., :8, :8] = 0.2
    assert loss_of(error, floor=0.01) == pytest.approx(math.log(0.02))
    windowed = (math.log(0.05) + 3 * math.log(0.01)) / 4
    assert loss_of(error, floor=0.01, window=4) == pytest.approx(windowed)


def test_muon_steps_as_if_a_1x1_branch_were_folded_in():
    torch.manual_seed(0)
    picture, target, start = torch.randn(2, 4, 9, 9), torch.randn(2, 6, 7, 7), torch.randn(6, 36)

    def trained(kernel, *weights):
        optimiser = Muon(weights, 0.05, 0.1, torch.float32)
        for _ in range(4):
            optimiser.zero_grad()
            F.mse_loss(F.conv2d(picture, kernel(*weights)), target).backward()
            optimiser.step()
        return kernel(*weights)

    def branched(main, branch):
        return main.view(6, 4, 3, 3) + F.pad(branch, (1, 1, 1, 1))

    whole = start.view(6, 4, 3, 3).clone().requires_grad_()
    parts = start.clone().requires_grad_(), torch.zeros(6, 4, 1, 1, requires_grad=True)
    assert torch.allclose(trained(torch.clone, whole), trained(branched, *parts), atol=1e-4)


def test_a_run_of_few_steps_still_reaches_its_rate():
    network = torch.nn.Conv2d(3, 3, 3)
    optimisers = Optimisers(network, RECIPE, torch.float32)
    network(torch.ones(1, 3, 3, 3)).sum().backward()
    optimisers.step(torch.amp.GradScaler(enabled=False), share=0.2, step=2)
    assert optimisers.parts[0].param_groups[0]["lr"] == pytest.approx(0.8 * RECIPE.rate)
