"""The camera noise that training makes."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from restorecli.degradations.noise import unevenness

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
