"""Diagnosing a whole picture once, from a bounded sample of patches."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from restorecli.arrays import Array, to_three
from restorecli.levels import UNTOLD, Levels
from restorecli.models.lookup import find
from restorecli.restore.engines import engine
from restorecli.restore.views import Box, View

PATCH = 32
GRID = 10  # patches along each side of a square picture
# Thresholds on the networks' log-odds. Leaving faint noise costs less than smoothing fine texture.
# Noise that might be white is best removed by the models for white noise, whatever made it.
# JPEG and aliasing are told so surely that a doubtful reduction is most often a clean one.
NOISY, WHITE, IMPULSES, CLEAN_REDUCTION = 1.0, -1.0, 1.0, -1.5


@dataclass(frozen=True)
class Diagnosis:
    kind: Literal["none", "white", "camera"]
    levels: Levels
    sigma: float  # over the brightness that the picture has
    impulses: bool


def strip(patches: list[Array]) -> Array:
    """Patches below one another, as the diagnosing networks take them."""
    return np.concatenate([to_three(patch) for patch in patches], 1)


def sample(view: View, hidden: View | None = None) -> Array:
    """Patches spread over the picture, without those that are flat or hidden if others exist."""
    most = [max(side // PATCH, 1) for side in view.whole.size]
    down = min(most[0], max(round(GRID * (most[0] / most[1]) ** 0.5), 1), GRID**2)
    across = min(most[1], GRID**2 // down)
    starts = (
        np.linspace(0, max(side - PATCH, 0), count).astype(int).tolist()
        for side, count in zip(view.whole.size, (down, across), strict=True)
    )
    boxes = [Box(y, x, y + PATCH, x + PATCH).grown(0, view.whole) for y, x in product(*starts)]
    if hidden:
        boxes = [box for box in boxes if hidden.read(box).mean() < 0.1] or boxes
    patches = [view.read(box) for box in boxes]
    if min(view.whole.size) < PATCH:
        missing = [(0, 0), *((0, max(PATCH - side, 0)) for side in view.whole.size)]
        patches = [np.pad(patch, missing, "symmetric") for patch in patches]
    return strip([p for p in patches if (p != p[:, :1, :1]).any()] or patches)


def _ask(name: str, patches: Array) -> list[float]:
    answer: list[float] = engine(find(name), 1, threads=1)(patches, UNTOLD.vector(False)).tolist()
    return answer


def diagnose(patches: Array) -> Diagnosis:
    noisy, white, impulses, *curve, chroma, grain = _ask("diagnose-noise", patches)
    levels = Levels(*np.exp(curve).clip(0, 0.4).tolist())
    kind: Literal["none", "white", "camera"] = "white" if white > WHITE else "camera"
    if kind == "camera":
        levels = levels._replace(chroma=min(max(chroma, 0), 1.5), grain=min(max(grain, 0), 0.95))
    sigma = float(levels.sigma(patches.reshape(3, -1, PATCH * PATCH).mean(2)).mean())
    return Diagnosis(kind if noisy > NOISY else "none", levels, sigma, impulses > IMPULSES)


def is_clean_reduction(patches: Array) -> bool:
    """Whether a picture looks like a bicubic or Lanczos reduction, free of noise and JPEG."""
    return _ask("diagnose-size", patches)[0] > CLEAN_REDUCTION
