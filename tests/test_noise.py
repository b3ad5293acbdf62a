"""The camera noise that training makes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restorecli.degradations.noise import smeared, unevenness

SHARES = st.floats(0, 1)


@given(SHARES, SHARES, SHARES)
def test_noise_is_even_on_flat_grey(grey, colours, edges):
    assert np.allclose(unevenness(np.full((3, 8, 8), grey), colours, edges), 1)


def test_noise_is_stronger_in_dim_channels_and_along_edges():
    planes = np.zeros((3, 16, 16))
    planes[0], planes[:, :, 8:] = 0.8, 1
    red, green, _ = unevenness(planes, colours=0.5, edges=0)[:, 8, 2]
    assert red < 1 < green
    beside, along = unevenness(planes, colours=0, edges=1)[0, 8, [2, 8]]
    assert (round(beside, 3), along > 1.8) == (1, True)


@given(st.sampled_from([1, 3]), st.floats(2, 4), st.sampled_from([1, 2]), st.floats(0.4, 1))
def test_smeared_noise_keeps_its_strength_and_runs_along_one_axis(channels, length, axis, share):
    white = np.random.default_rng(0).standard_normal((channels, 64, 64), np.float32)
    long = smeared(white, length, axis, share)
    along, across = (np.mean(long * np.roll(long, 1, a)) for a in (axis, 3 - axis))
    assert np.linalg.norm(long) == pytest.approx(np.linalg.norm(white), rel=1e-3)
    assert along > 0.6
    assert abs(across) < 0.15
