"""The losses that a recipe can name, and the held-out score."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from restorecli.training.batches import Batch
from restorecli.training.diagnoses import noise_loss
from restorecli.training.recipe import Recipe

Loss = Callable[[Tensor, Batch], Tensor]


def squared_error(a: Tensor, b: Tensor) -> Tensor:
    return (a - b).square().mean((1, 2, 3))


def psnr(output: Tensor, batch: Batch) -> Tensor:
    """The mean over patches, each capped at 50 dB so that flat ones cannot decide it."""
    return -10 * (squared_error(output.float(), batch.target) + 1e-5).log10().mean()


def make_loss(recipe: Recipe, device: torch.device) -> Loss:
    def log_mse(output: Tensor, batch: Batch) -> Tensor:
        """Easy and hard windows count alike; the floors keep flat ones from counting most."""
        squares = (output - batch.target).square().mean(1)
        side = min(recipe.window or recipe.patch, recipe.patch) * batch.scale
        error = F.avg_pool2d(squares, side, ceil_mode=True) + recipe.floor
        if recipe.relative_floor and output.shape[2:] == batch.planes.shape[2:]:
            damage = squared_error(batch.planes[:, : output.shape[1]], batch.target)
            error = error + recipe.relative_floor * damage[:, None, None]
        return error.log().mean()

    if recipe.loss == "cross-level":
        from restorecli.training.cross_level import CrossLevel

        cross_level = CrossLevel(recipe.alpha, recipe.beta).to(device)
        return lambda output, batch: cross_level(output, batch.target)
    losses: dict[str, Loss] = {
        "log-mse": log_mse,
        "mse": lambda output, batch: (output - batch.target).square().sum() / (2 * len(output)),
        "noise-diagnosis": lambda output, batch: noise_loss(output, batch.planes, batch.target),
        "yes-or-no": lambda output, batch: F.binary_cross_entropy_with_logits(output, batch.target),
    }
    return losses[recipe.loss]
