"""The optimisers and their schedules."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from restorecli.training.recipe import Recipe

WARM_UP_STEPS = 50
WARM_UP_SHARE = 0.1  # a short run on a slow machine has few steps, and must still reach its rate


def orthogonalise(matrices: Tensor) -> Tensor:
    """Bring the singular values of a batch of matrices near 1, by Newton–Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x


def _direction(gradients: Tensor) -> Tensor:
    """The step for a batch of weights, each with its outputs first and its inputs last."""
    step = orthogonalise(gradients.flatten(2)).reshape(gradients.shape)
    if gradients.shape[2:-1] == (3, 3):
        # The same as training a 1×1 branch beside the convolution and folding it in.
        step[:, :, 1, 1] += orthogonalise(gradients[:, :, 1, 1])
    return step


class Muon(torch.optim.Optimizer):
    """Orthogonalised Nesterov momentum (Jordan et al. 2024).

    `torch.optim.Muon` takes only matrices, one at a time and always in bf16. This one takes
    convolutions, and treats those of one shape as a batch.
    """

    def __init__(
        self, weights: Iterable[Tensor], lr: float, decay: float, dtype: torch.dtype
    ) -> None:
        by_shape = defaultdict(list)
        for weight in weights:
            by_shape[weight.shape].append(weight)
        super().__init__([{"params": group} for group in by_shape.values()], {"lr": lr})
        self.decay, self.dtype = decay, dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            weights = group["params"]
            # Outputs stay first; the order of the rest is free, so follow the memory's.
            gradient = torch.stack([w.grad.movedim(1, -1) for w in weights])
            momentum = self.state[weights[0]].setdefault("momentum", torch.zeros_like(gradient))
            momentum.lerp_(gradient, 0.05)
            update = _direction(gradient.lerp_(momentum, 0.95).to(self.dtype))
            for weight, step in zip(weights, update, strict=True):
                weight.mul_(1 - group["lr"] * self.decay).sub_(
                    step.movedim(-1, 1), alpha=group["lr"]
                )


class Optimisers:
    """Muon for inner weights and Adam for the rest, falling to zero; or the papers' SGD."""

    def __init__(self, network: nn.Module, recipe: Recipe, dtype: torch.dtype) -> None:
        self.recipe, self.weights = recipe, list(network.parameters())
        self.parts: list[torch.optim.Optimizer]
        if recipe.optimiser == "sgd":
            self.parts = [
                torch.optim.SGD(self.weights, recipe.rate, 0.9, weight_decay=recipe.decay)
            ]
        else:
            inner: list[Tensor] = []
            rest: list[Tensor] = []
            for name, weight in network.named_parameters():
                outer = weight.ndim < 2 or not {"stem", "head"}.isdisjoint(name.split("."))
                (rest if outer else inner).append(weight)
            adam = torch.optim.Adam(rest, recipe.rate / 5, betas=(0.9, 0.99), fused=True)
            self.parts = [Muon(inner, recipe.rate, recipe.decay, dtype), adam]

    def step(self, scaler: torch.amp.GradScaler, share: float, step: int) -> None:
        """`share` is the part of the time budget that is spent."""
        for part in self.parts:
            scaler.unscale_(part)
        if self.recipe.optimiser == "sgd":
            factor = (self.recipe.final_rate / self.recipe.rate) ** share
            nn.utils.clip_grad_value_(self.weights, self.recipe.clip)
        else:
            factor = min(max((step + 1) / WARM_UP_STEPS, share / WARM_UP_SHARE), 1 - share)
            nn.utils.clip_grad_norm_(self.weights, self.recipe.clip, foreach=True)
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = part.defaults["lr"] * factor
            scaler.step(part)
            part.zero_grad()
        scaler.update()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{number}.{index}.{key}": value
            for number, part in enumerate(self.parts)
            for index, values in part.state_dict()["state"].items()
            for key, value in values.items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        whole = [part.state_dict() for part in self.parts]
        for name, value in state.items():
            number, index, key = name.split(".")
            weights = [w for group in self.parts[int(number)].param_groups for w in group["params"]]
            if value.shape == weights[int(index)].shape:  # fused Adam needs the weight's layout
                value = torch.empty_like(weights[int(index)]).copy_(value)
            whole[int(number)]["state"].setdefault(int(index), {})[key] = value
        for part, saved in zip(self.parts, whole, strict=True):
            part.load_state_dict(saved)
