"""Noise. Every function takes planes and leaves its result unclipped."""

import numpy as np
import scipy  # its parts load on first use

from restorecli.arrays import Array, Rng
from restorecli.levels import Levels

# From luma and two colour differences to RGB, scaled so that unit inputs give unit variance.
_TO_RGB = np.array([[1, 1.5**0.5, 0.5**0.5], [1, 0, -(2**0.5)], [1, -(1.5**0.5), 0.5**0.5]], "f4")


def gaussian(planes: Array, sigma: float, rng: Rng) -> Array:
    return planes + np.float32(sigma) * rng.standard_normal(planes.shape, np.float32)


def poisson(planes: Array, photons: float, rng: Rng) -> Array:
    """Shot noise, where white collects `photons` on average."""
    return (rng.poisson(planes.clip(0) * photons) / photons).astype(np.float32)


def speckle(planes: Array, sigma: float, rng: Rng) -> Array:
    """Uniform multiplicative noise, as MATLAB's `imnoise` makes it, of `sigma` at white."""
    return planes * (1 + np.float32(sigma * 12**0.5) * (rng.random(planes.shape, np.float32) - 0.5))


def salt_and_pepper(planes: Array, density: float, rng: Rng, whole_pixels: bool = False) -> Array:
    draw = rng.random(planes.shape[1:] if whole_pixels else planes.shape, np.float32)
    return np.where(draw < density, (draw < density / 2).astype(np.float32), planes)


def _grain(shape: tuple[int, ...], blur: float, rng: Rng, sharpen: float = 0) -> Array:
    """Blurred white noise of unit variance, with an unsharp mask if asked."""
    field = scipy.ndimage.gaussian_filter(
        rng.standard_normal(shape, np.float32), blur, mode="wrap", axes=(-2, -1)
    )
    if sharpen:
        field += sharpen * (
            field - scipy.ndimage.gaussian_filter(field, 1.2, mode="wrap", axes=(-2, -1))
        )
    unit: Array = field / max(float(np.sqrt(np.mean(field**2))), 1e-6)
    return unit


def camera(planes: Array, sigma: float, rng: Rng) -> tuple[Array, Levels]:
    """A random camera's noise: grain that follows brightness, and colour blotches.

    `sigma` is the luma noise at mid-grey. The curve that was drawn is returned as well.
    """
    size = planes.shape[1:]
    curve = Levels(rng.uniform(0.4, 1.6), rng.uniform(0.7, 1.4), rng.uniform(0.15, 1.1))
    curve = curve.scaled(sigma / float(curve.sigma(np.array(0.5))))
    sharpen = rng.uniform(0, 1.5) if rng.random() < 0.3 else 0
    luma = _grain((1, *size), rng.uniform(0.3, 1.1), rng, sharpen)
    if rng.random() < 0.4:  # in-camera noise reduction leaves coarse mottle behind
        coarse = rng.uniform(0.1, 0.5)
        luma = (1 - coarse**2) ** 0.5 * luma + coarse * _grain(luma.shape, rng.uniform(1, 2.5), rng)
    if len(planes) == 1:
        return planes + curve.sigma(planes) * luma, curve
    fine = rng.uniform(0, 0.8)
    chroma = (1 - fine**2) ** 0.5 * _grain((2, *size), rng.uniform(0.7, 3.5), rng)
    chroma += fine * _grain((2, *size), rng.uniform(0.4, 1.2), rng)
    chroma *= np.exp(rng.uniform(np.log(0.15), np.log(1.2)) + rng.normal(0, 0.15, (2, 1, 1)))
    noise = np.tensordot(_TO_RGB, np.concatenate([luma, chroma]), 1)
    brightness = planes if rng.random() < 0.5 else planes.mean(0)
    return planes + curve.sigma(brightness) * noise, curve


def unevenness(planes: Array, colours: float, edges: float) -> Array:
    """The factor by which a camera's processing changes its noise from place to place.

    The colour matrix and tone curve raise it in the dim channels of strong colours, and noise
    reduction leaves more of it along edges. Zero for both makes the factor 1.
    """
    planes = planes.clip(0, 1)
    luma = planes.mean(0)
    slope = scipy.ndimage.gaussian_gradient_magnitude(luma, 1, truncate=2)
    factor: Array = ((luma + 0.08) / (planes + 0.08)) ** colours
    return factor * (1 + edges * slope / (slope + 0.015))


def smeared(noise: Array, length: float, axis: int, share: float) -> Array:
    """Noise drawn out along one axis, as video leaves it, and as strong as before.

    The colour noise is smeared over `length` pixels, and the luma noise over a `share` of that.
    """
    luma = noise.mean(0, keepdims=True)
    parts = []
    for part, width in ((luma, share * length), (noise - luma, length)):
        long = scipy.ndimage.gaussian_filter(part, width, mode="wrap", axes=axis)
        parts.append(long * np.linalg.norm(part) / (np.linalg.norm(long) + 1e-9))
    total: Array = parts[0] + parts[1]
    return total


def measure(clean: Array, noisy: Array, curve: Levels) -> Levels:
    """The levels of the noise that is really there, given the shape of its curve."""
    noise = noisy - clean
    luma = noise.mean(0)
    power = float(np.mean(luma**2)) + 1e-9
    pairs = np.mean(luma[:, 1:] * luma[:, :-1]) + np.mean(luma[1:] * luma[:-1])
    total = float(np.mean(noise**2)) + 1e-9
    levels = curve.scaled((total / float(np.mean(curve.sigma(clean) ** 2) + 1e-9)) ** 0.5)
    chroma = (max(total - power, 0) / (2 * power)) ** 0.5
    return levels._replace(chroma=chroma, grain=float(pairs) / (2 * power))
