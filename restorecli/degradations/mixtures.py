"""The random mixtures of damage that the default models are trained on."""

import numpy as np
from scipy.ndimage import convolve, gaussian_filter

from restorecli.arrays import Array, Rng, quantise
from restorecli.degradations import noise
from restorecli.degradations.jpeg import jpeg
from restorecli.degradations.resize import resize
from restorecli.levels import Levels


def log_uniform(low: float, high: float, rng: Rng) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def white(planes: Array, sigma: float, rng: Rng, gaussian: float = 0.78) -> tuple[Array, Levels]:
    """Gaussian noise, or else Poisson, speckle or a sensor's, about `sigma` strong at mid-grey."""
    if rng.random() < gaussian:
        return noise.gaussian(planes, sigma, rng), Levels.white(sigma)
    kind = rng.random()
    if kind < 0.32:
        return noise.poisson(planes, 0.5 / sigma**2, rng), Levels(0, sigma, 2**0.5 * sigma)
    if kind < 0.73:
        top = min(1.5 * sigma, 0.35)
        if rng.random() < 0.6:
            return noise.speckle(planes, top, rng), Levels(0, 0, top)
        levels = Levels(0, 0, top)
    else:
        read = rng.uniform(0.1, 0.9)
        levels = Levels(read, 1, (2 - read**2) ** 0.5).scaled(sigma)
    return planes + levels.sigma(planes) * rng.standard_normal(planes.shape, np.float32), levels


def off_grid_jpeg(planes: Array, quality: int, rng: Rng) -> Array:
    """JPEG whose blocks start anywhere, as they do after cropping."""
    top, left = rng.integers(16, size=2)
    padded = np.pad(planes, ((0, 0), (top, 0), (left, 0)), "symmetric")
    return jpeg(padded, quality, full_chroma=rng.random() < 0.4)[:, top:, left:]


def softer_side(side: int, rng: Rng) -> int:
    """A side to enlarge from: a camera's full-size picture is softer than the training ones."""
    return max(round(side / rng.uniform(1.15, 2.5)), 4)


def real(planes: Array, rng: Rng, weakest: float = 1.0) -> tuple[Array, Levels]:
    """Noise as real files hold it: a camera's, or white noise that was compressed afterwards."""
    if rng.random() < 0.8:
        sigma = rng.uniform(3, 14) if rng.random() < 0.6 else log_uniform(weakest, 32, rng)
        noisy, curve = noise.camera(planes, sigma / 255, rng)
        if rng.random() < 0.15:
            length, axis = rng.uniform(1, 4), int(rng.integers(1, 3))
            noisy = planes + noise.smeared(noisy - planes, length, axis, rng.uniform(0, 0.5))
        if rng.random() < 0.55:
            factor = noise.unevenness(planes, rng.uniform(0, 0.6), rng.random() ** 2)
            noisy = planes + (noisy - planes) * factor / factor.mean()
        compress = rng.random() < 0.6
    else:
        noisy, curve = white(planes, log_uniform(3, 50, rng) / 255, rng)
        compress = True
    if compress:
        noisy = off_grid_jpeg(noisy, int(100 - 45 * rng.random() ** 2), rng)
    noisy = quantise(noisy)
    return noisy, noise.measure(planes, noisy, curve)


def reduced(planes: Array, scale: int, rng: Rng, untouched: float = 0) -> tuple[Array, bool]:
    """A picture made smaller as people's pictures are: any filter, perhaps noisy or compressed.

    A further share, `untouched`, is only reduced. The flag tells whether the result is a
    clean reduction by the bicubic or Lanczos filter.
    """
    name = str(rng.choice(["box", "bilinear", "bicubic", "lanczos"], p=[0.3, 0.12, 0.33, 0.25]))
    blurred, noisy, compressed = (rng.random(3) < (0.12, 0.12, 0.6)) & (rng.random() >= untouched)
    if blurred:
        planes = gaussian_filter(planes, scale * rng.uniform(0.15, 0.45), axes=(1, 2))
    small = resize(planes, planes.shape[1] // scale, planes.shape[2] // scale, name)
    if noisy:
        sigma = log_uniform(1.5, 10, rng) / 255
        small = (noise.camera if rng.random() < 0.5 else white)(small, sigma, rng)[0]
    if compressed:
        small = off_grid_jpeg(small, int(rng.integers(30, 96)), rng)
    plain = name in ("bicubic", "lanczos") and not (blurred or noisy or compressed)
    return quantise(small), plain


def unknown_reduction(planes: Array, scale: int, rng: Rng) -> Array:
    """A reduction after a blur of random width, shape and direction."""
    y, x = np.mgrid[-3:4, -3:4]
    turn, widths = rng.uniform(0, np.pi), scale * rng.uniform(0.12, 0.45, 2)
    along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    kernel = np.exp(-((along / widths[0]) ** 2 + (across / widths[1]) ** 2) / 2)
    blurred = convolve(planes, kernel[None] / kernel.sum())
    return quantise(resize(blurred, planes.shape[1] // scale, planes.shape[2] // scale, "box"))
