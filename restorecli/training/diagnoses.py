"""Examples and losses for the two diagnosing networks. An example is patches of one picture."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from restorecli.arrays import Array, quantise, to_grey, to_three
from restorecli.degradations import mixtures, noise, scenes
from restorecli.degradations.resize import resize
from restorecli.levels import UNTOLD, Levels, variance
from restorecli.restore.diagnosis import PATCH
from restorecli.training.examples import Draw, Example


def _mosaic(draw: Draw, count: int, side: int, candidates: int = 1) -> Array:
    """Squares from all over one picture, below one another, with one change of exposure."""
    rng, picture = draw.rng, draw.sample[0]
    if rng.random() < 0.04:
        planes = np.concatenate(np.split(scenes.graphics(2 * side, rng), 2, 2) * (count // 4), 1)
    else:
        planes = np.concatenate([picture.crop(side, rng, candidates) for _ in range(count)], 1)
        if rng.random() < 0.04:
            planes = scenes.starry(planes, rng)
        elif rng.random() < 0.3:
            planes = (planes * rng.uniform(0.3, 1.5) + rng.uniform(-0.1, 0.15)).clip(0, 1)
    return to_grey(planes) if rng.random() < 0.25 else planes


def noise_example(draw: Draw) -> Example:
    """The target is: noisy, white, impulses, and the five levels."""
    # A picture that is texture all over has no flat part to show that it is clean.
    rng, textured = draw.rng, draw.rng.random() < 0.35
    side = mixtures.softer_side(PATCH, rng) if rng.random() < 0.3 else PATCH
    clean = _mosaic(draw, 12, side, candidates=8 if textured else 1)
    if side < PATCH:
        clean = resize(clean, 12 * PATCH, PATCH, "lanczos").clip(0, 1)
    kind = rng.choice(3, p=[0.6, 0.18, 0.22] if textured else [0.27, 0.3, 0.43])
    levels = Levels.white(0)
    if kind == 0:
        quality = int(rng.integers(25, 100))
        planes = (
            mixtures.off_grid_jpeg(clean, quality, rng) if rng.random() < 0.3 else quantise(clean)
        )
    elif kind == 1:
        planes, levels = mixtures.white(clean, rng.uniform(1.5, 9) ** 2 / 255, rng)
        planes = quantise(planes) if rng.random() < 0.75 else planes
    else:
        planes, levels = mixtures.real(clean, rng, weakest=2)
    struck = rng.random() < (0.25 if kind == 0 else 0.08)
    if struck:
        planes = noise.salt_and_pepper(
            planes, mixtures.log_uniform(0.001, 0.6, rng), rng, rng.random() < 0.5
        )
    target = np.array([kind > 0, kind == 1, struck, *levels], np.float32)
    return Example(to_three(planes), UNTOLD.vector(False), target)


def noise_loss(answer: Tensor, planes: Tensor, target: Tensor) -> Tensor:
    # A picture with impulses is diagnosed again without them, so nothing else is asked of it.
    plain = 1 - target[:, 2]
    noisy = plain * target[:, 0]
    asked = torch.stack([plain, noisy, torch.ones_like(plain)], 1)
    kinds = F.binary_cross_entropy_with_logits(
        answer[:, :3], target[:, :3], asked, reduction="none"
    )
    # The curve is judged only at the brightness that the patches have.
    brightness = F.avg_pool2d(planes, PATCH // 2).flatten(1).clamp(0, 1)
    found, true = (
        (variance(c[:, :1], c[:, 1:2], c[:, 2:], brightness) + 4e-6).log() / 2
        for c in (answer[:, 3:6].clamp(max=0).exp(), target[:, 3:6])
    )
    curve = F.smooth_l1_loss(found, true, reduction="none", beta=0.03).mean(1) * (
        3 + 5 * target[:, 1]
    )
    texture = (answer[:, 6:] - target[:, 6:]).abs().sum(1) * (1 - target[:, 1])
    return (kinds.sum(1) + noisy * (curve + 2 * texture)).mean()


def size_example(draw: Draw) -> Example:
    """The target is whether the reduction is clean."""
    rng, side = draw.rng, PATCH + 4
    scale = int(rng.choice([2, 3, 4], p=[0.5, 0.3, 0.2]))
    small, plain = mixtures.reduced(_mosaic(draw, 8, side * scale), scale, rng, untouched=0.6)
    patches = small.reshape(len(small), -1, side, side)[
        ..., 2:-2, 2:-2
    ]  # without the mosaic's seams
    planes = to_three(patches.reshape(len(small), -1, PATCH))
    return Example(planes, UNTOLD.vector(False), np.array([plain], np.float32))
