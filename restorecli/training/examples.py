"""Training examples for the restoring networks: one function for each kind of damage."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter

from restorecli.arrays import Array, Rng, quantise, to_grey, to_planes, to_three, turned
from restorecli.degradations import masks, mixtures, noise, rain, scenes
from restorecli.degradations.jpeg import jpeg
from restorecli.degradations.resize import resize, resize_8bit
from restorecli.levels import UNTOLD, Levels
from restorecli.restore.fill import fill
from restorecli.training.pack import Pool, Stored
from restorecli.training.recipe import Recipe


class Example(NamedTuple):
    planes: Array
    levels: Array
    target: Array


@dataclass(frozen=True)
class Draw:
    """What an example is made from."""

    recipe: Recipe
    pool: Pool
    sample: tuple[Stored, ...]
    scale: int
    channels: int
    rng: Rng

    def clean(self, grey: float, synthetic: float = 0) -> Array:
        """A patch at the output's size. These are its odds of being grey, and text or stars."""
        size, rng = self.recipe.patch * self.scale, self.rng
        planes = self.sample[0].crop(size, rng, self.recipe.candidates)
        if rng.random() < synthetic:
            planes = (
                scenes.starry(planes, rng) if rng.random() < 0.4 else scenes.graphics(size, rng)
            )
        elif rng.random() < 0.15:  # dim and washed-out pictures are rare in the data
            gain = rng.uniform(0.3, 1)
            planes = planes * gain + (1 - gain) * rng.random() ** 2
        grey = grey if self.recipe.grey is None else self.recipe.grey
        return to_grey(planes) if rng.random() < grey or self.channels == 1 else planes

    def example(
        self, damaged: Array, clean: Array, levels: Levels = UNTOLD, *extra: Array
    ) -> Example:
        fitted = to_three if self.channels == 3 else to_grey
        planes = np.concatenate([fitted(part) for part in (damaged, *extra)])
        levels = self.recipe.blind_levels or levels
        return Example(planes, levels.vector(len(clean) == 1), fitted(clean))


def white(draw: Draw) -> Example:
    rng, clean = draw.rng, draw.clean(grey=0.3)
    low, high = draw.recipe.sigma
    sigma = rng.uniform(low, high) if rng.random() < 0.65 else rng.uniform(0.9, 8.8) ** 2
    noisy, levels = mixtures.white(clean, sigma / 255, rng, gaussian=0.9)
    return draw.example(quantise(noisy) if rng.random() < 0.5 else noisy, clean, levels)


def speckled(draw: Draw) -> Example:
    """Mostly uniform speckle, and the other noise that a diagnosis may take for it."""
    rng, clean = draw.rng, draw.clean(grey=0.7)
    sigma = rng.triangular(0.02, 0.22, 0.4)
    if rng.random() < 0.8:
        noisy, levels = noise.speckle(clean, sigma, rng), Levels(0, 0, sigma)
    else:
        noisy, levels = mixtures.white(clean, sigma / 1.5, rng, gaussian=0)
    # The diagnosis bends the curve a little, as it judges it only where the picture has pixels.
    dark, mid = np.hypot(levels[:2], levels.bright * rng.uniform(0, [0.04, 0.22]))
    told = Levels(dark, mid, levels.bright * np.exp(rng.normal(-0.03, 0.03)))
    return draw.example(quantise(noisy) if rng.random() < 0.85 else noisy, clean, told)


def camera(draw: Draw) -> Example:
    rng, clean = draw.rng, draw.clean(grey=0.12, synthetic=0.05)
    if rng.random() < 0.5:
        size = draw.recipe.patch
        part = mixtures.softer_side(size, rng)
        clean = resize(clean[:, :part, :part], size, size, "lanczos").clip(0, 1)
    noisy, levels = mixtures.real(clean, rng)
    # The diagnosis errs, so the network learns to check what it is told.
    told = Levels(*(np.array(levels) * np.exp(rng.normal(0, 0.12, 5))))
    return draw.example(noisy, clean, told.scaled(np.exp(rng.normal(0, 0.1))))


def bicubic(draw: Draw) -> Example:
    clean, size = quantise(draw.clean(grey=0.08)), draw.recipe.patch
    return draw.example(resize_8bit(clean, size, size), clean)


def mixed(draw: Draw) -> Example:
    clean = draw.clean(grey=0.08, synthetic=0.03)
    return draw.example(mixtures.reduced(clean, draw.scale, draw.rng)[0], clean)


def compressed(draw: Draw) -> Example:
    rng, clean = draw.rng, draw.clean(grey=0.3, synthetic=0.02)
    kind = rng.random()
    quality = int(rng.integers(8, 16) if kind < 0.45 else mixtures.log_uniform(15, 101, rng))
    if kind > 0.98:
        damaged = quantise(clean)
    elif rng.random() < 0.75:
        damaged = jpeg(clean, quality, full_chroma=rng.random() < 0.2)
    else:
        damaged = mixtures.off_grid_jpeg(clean, quality, rng)
    return draw.example(damaged, clean)


def rainy(draw: Draw) -> Example:
    rng, clean, size = draw.rng, draw.clean(grey=0.05, synthetic=0.02), draw.recipe.patch
    kind, layers = rng.random(), draw.pool.streaks
    if kind < 0.12:
        return draw.example(clean, clean)
    if layers and kind < 0.75:
        layer = layers[int(rng.integers(len(layers)))]
        pixels = layer.window(*layer.corner(size, rng), size)
        pixels = pixels[:: rng.choice([-1, 1]), :: rng.choice([-1, 1])]
        damaged = rain.add_rain(clean, to_planes(pixels) * rng.uniform(0.75, 1.25))
    else:
        damaged = rain.add_rain(clean, rain.streaks((size, size), rng), screen=rng.random() < 0.5)
        if rng.random() < 0.4:
            damaged = mixtures.off_grid_jpeg(damaged, int(rng.integers(70, 98)), rng)
    return draw.example(quantise(damaged), clean)


def holes(draw: Draw) -> Example:
    rng, clean = draw.rng, draw.clean(grey=0.4, synthetic=0.02)
    kind, size = rng.random(), clean.shape[1:]
    if kind < 0.48:
        lost = masks.scattered(size, rng.triangular(0.1, 0.5, 0.92), rng)
    elif (
        kind < 0.7
    ):  # impulses, which may strike each channel apart, on a picture that may be noisy
        share, count = mixtures.log_uniform(0.02, 0.4, rng), rng.choice([1, len(clean)])
        lost = np.concatenate([masks.scattered(size, share, rng) for _ in range(count)])
    elif kind < 0.96:
        lost = (masks.scratches if kind < 0.86 else masks.text)(size, rng)
    else:
        lost = masks.blobs(size, rng.uniform(0.3, 0.95), 14, rng)
    source = noise.gaussian(clean, rng.uniform(0, 0.1), rng) if rng.random() < 0.05 else clean
    guess = fill(source, lost)
    target = np.where(lost, clean, source)
    if kind >= 0.96:  # deep in a large hole nothing can be known, and the smooth fill stands
        deep = gaussian_filter(lost.astype(np.float32), 7, axes=(1, 2)) ** 4
        target += deep * (guess - target)
    return draw.example(guess, target, UNTOLD, lost)


def depth(draw: Draw) -> Example:
    rng, size, scale = draw.rng, draw.recipe.patch, draw.scale
    if rng.random() < 0.35:
        clean = scenes.depth_scene(size * scale, rng)
    else:
        clean = draw.sample[0].crop(size * scale, rng, draw.recipe.candidates)[:1]
    clean = (clean - clean.mean()) * mixtures.log_uniform(0.5, 2, rng) + 0.5
    if rng.random() < 0.25:  # a sensor samples one point of each pixel
        small = clean[:, scale // 2 :: scale, scale // 2 :: scale]
    else:
        small = resize(clean, size, size, "bicubic" if rng.random() < 0.8 else "box")
    if rng.random() < 0.6:
        step = rng.uniform(1 / 300, 1 / 120)
        small = np.rint(small / step) * step
    lost = masks.scattered((size, size), rng.triangular(0, 0.5, 0.85) * (rng.random() < 0.75), rng)
    if rng.random() < 0.25:
        lost |= masks.blobs((size, size), rng.uniform(0.03, 0.3), rng.uniform(1, 4), rng)
    return draw.example(fill(small, lost), clean, UNTOLD, lost)


def pairs(draw: Draw) -> Example:
    """The user's own damaged pictures. They are mirrored but not turned: damage has a direction."""
    (target, source), rng, size = draw.sample, draw.rng, draw.recipe.patch
    top, left = source.corner(size, rng)
    clean = to_planes(target.window(top * draw.scale, left * draw.scale, size * draw.scale))
    damaged = to_planes(source.window(top, left, size))
    turn = int(rng.choice([0, 2, 4, 6]))
    clean, damaged = turned(clean, turn), turned(damaged, turn)
    if draw.recipe.task not in ("depth", "inpaint"):
        return draw.example(damaged, clean)
    # A depth map's holes are zero, and a photo's are where it differs from its target.
    lost = (damaged == 0 if draw.recipe.task == "depth" else damaged != clean).any(0, keepdims=True)
    return draw.example(fill(damaged, lost), clean, UNTOLD, lost)
