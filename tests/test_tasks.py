"""What each restoration promises, on pictures that no model was trained on."""

import json

import imageio.v3 as iio
import numpy as np
import pytest
from conftest import PHOTO, SHARED, needs_shared, noisy, psnr, sample
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

import restorecli
from restorecli.arrays import quantise, to_bytes, to_grey, to_planes
from restorecli.degradations import masks, noise, rain, scenes
from restorecli.degradations.jpeg import jpeg
from restorecli.degradations.resize import resize_8bit
from restorecli.errors import RestoreError
from restorecli.restore import diagnosis, fill, inpaint, tiling
from restorecli.restore.views import View

PLANES, GREY = to_planes(PHOTO), np.ascontiguousarray(PHOTO[..., 1])
DTYPES = st.sampled_from(
    [np.uint8, np.uint16, np.int16, np.int32, np.uint32, np.float16, np.float32, np.float64]
)


def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("damage", "gain"),
    [
        (lambda p: noise.gaussian(p, 25 / 255, rng()), 10),
        (lambda p: noise.poisson(p, 60, rng()), 8),
        (lambda p: noise.speckle(p, 0.2, rng()), 9),
        (lambda p: noise.salt_and_pepper(p, 0.05, rng()), 20),
        (lambda p: noise.salt_and_pepper(p, 0.3, rng(), whole_pixels=True), 18),
        (lambda p: noise.salt_and_pepper(noise.gaussian(p, 0.06, rng()), 0.03, rng()), 12),
        (lambda p: jpeg(noise.camera(p, 10 / 255, rng())[0], 90), 3),
    ],
    ids=["gaussian", "poisson", "speckle", "impulses", "dense impulses", "both", "camera"],
)
@pytest.mark.parametrize("clean", [PHOTO, GREY[..., None]], ids=["colour", "grey"])
def test_denoise_finds_out_for_itself(damage, gain, clean):
    damaged = to_bytes(damage(to_planes(clean)))
    result = restorecli.denoise(damaged)
    assert psnr(result, clean) > psnr(damaged, clean) + gain
    assert result.mean((0, 1)) == pytest.approx(clean.mean((0, 1)), abs=1.5)


@pytest.mark.parametrize(
    ("clean", "kind", "model"),
    [
        (PHOTO, "gaussian", "gaussian"),
        (GREY, "gaussian", "gaussian-grey"),
        (PHOTO, "speckle", "speckle"),
        (GREY, "speckle", "speckle"),
        (PHOTO, "camera", "camera"),
    ],
)
def test_each_noise_gets_the_model_that_was_trained_for_it(cli, clean, kind, model):
    iio.imwrite("clean.png", clean)
    cli("degrade", "clean.png", "--noise", kind, "-o", "noisy.png")
    assert json.loads(cli("denoise", "noisy.png", "--json").out)["model"] == model


@pytest.mark.parametrize("name", ["astronaut.png", "chelsea.png", "coffee.png", "brick.png"])
@pytest.mark.parametrize("sigma", [8, 15, 30])
def test_white_noise_on_grey_is_not_taken_for_a_cameras(name, sigma):
    grainy = quantise(noise.gaussian(to_grey(to_planes(sample(name))), sigma / 255, rng()))
    assert diagnosis.diagnose(diagnosis.sample(View.of(grainy))).kind == "white"


@pytest.mark.parametrize(
    "name",
    ["chelsea.png", "gravel.png", "brick.png", "horse.png", "logo.png", "chessboard_GRAY.png"],
)
def test_a_clean_picture_is_left_alone(name):
    assert np.array_equal(restorecli.denoise(sample(name)), sample(name))


def test_text_and_dithering_are_not_impulses():
    for seed in range(8):
        page = to_bytes(scenes.graphics(160, np.random.default_rng(seed)))
        assert np.array_equal(restorecli.denoise(page), page)
    from PIL import Image

    dithered = np.uint8(Image.fromarray(GREY).convert("1")) * np.uint8(255)
    assert np.array_equal(restorecli.denoise(dithered), dithered)


@pytest.mark.parametrize("sigma", [0, 6])
def test_hot_pixels_go_and_stars_stay(sigma):
    sky = np.full((128, 128, 3), 30, np.uint8)
    for y in (0, 1):
        for x in (0, 1):
            sky[10 + y :: 32, 10 + x :: 32] = 200
    hot = noisy(sky, sigma)
    hot[26::32, 26::32, 0] = 230
    result = restorecli.denoise(hot)
    assert result[26::32, 26::32].max() < 45
    assert result[10::32, 10::32].min() > 175


def test_grey_saved_as_rgb_stays_grey():
    pixels = np.dstack([noisy(GREY[:64, :64])] * 3)
    for result in (restorecli.denoise(pixels), restorecli.sr(pixels), restorecli.dejpeg(pixels)):
        assert not np.ptp(result, axis=2).any()


def test_strength_and_ensemble():
    damaged = noisy(PHOTO[:64, :64])
    full, half, turned = (
        restorecli.denoise(damaged, 25, **o) for o in ({}, {"strength": 0.5}, {"ensemble": True})
    )
    assert np.abs((np.float32(full) + damaged) / 2 - half).max() <= 2
    assert psnr(turned, PHOTO[:64, :64]) > psnr(full, PHOTO[:64, :64])


@pytest.mark.parametrize("formatter", ["learned", "median", "bm3d"])
@pytest.mark.parametrize(
    "clean", [PHOTO[64:128, 64:128], GREY[64:128, 64:128]], ids=["colour", "grey"]
)
def test_each_formatter_estimates_sigma_and_denoises(formatter, clean):
    damaged = noisy(clean)
    assert psnr(restorecli.denoise(damaged, formatter=formatter), clean) > psnr(damaged, clean) + 7


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 6), DTYPES, st.integers(0, 9))
def test_shape_and_type_are_kept_and_no_strength_changes_nothing(
    height, width, channels, dtype, seed
):
    pixels = (np.random.default_rng(seed).random((height, width, channels)) * 250).astype(dtype)
    pixels = pixels * dtype(8_000_001) if dtype in (np.int32, np.uint32, np.float64) else pixels
    assert np.array_equal(restorecli.denoise(pixels, strength=0), pixels)
    result = restorecli.denoise(np.moveaxis(pixels, -1, 0), 10, channel_axis=0)
    assert (result.shape, result.dtype) == ((channels, height, width), dtype)
    assert np.isfinite(result).all()


def test_a_stack_shares_one_range_and_a_path_works_like_an_array():
    stack = np.stack([noisy(GREY[:32, :32], seed=seed) for seed in range(3)])
    result = restorecli.denoise(stack, 25, channel_axis=None)
    iio.imwrite("in.png", stack[1])
    assert np.array_equal(restorecli.denoise("in.png", 25, output="out.png"), result[1])
    assert np.array_equal(iio.imread("out.png"), result[1])
    with pytest.raises(ValueError, match="input"):
        restorecli.denoise("in.png", output="in.png")


@needs_shared
@pytest.mark.parametrize("scale", [2, 3, 4])
def test_reduction_equals_matlabs(scale):
    folder = SHARED / "data/test/set5_lr_bicubic"
    for name in ("baby", "bird", "butterfly", "head", "woman"):
        large, small = (iio.imread(folder / f"{name}{end}.png") for end in ("", f"x{scale}"))
        large = large[: len(small) * scale, : small.shape[1] * scale]
        assert np.array_equal(to_bytes(resize_8bit(to_planes(large), *small.shape[:2])), small)


@pytest.mark.parametrize(
    ("scale", "name", "quality", "gain"),
    [(2, "bicubic", 0, 3), (4, "bicubic", 0, 1.5), (2, "box", 0, 1.5), (2, "bicubic", 60, 0.6)],
)
def test_sr_beats_bicubic(scale, name, quality, gain):
    small = resize_8bit(PLANES, 256 // scale, 256 // scale, name)
    small = to_bytes(jpeg(small, quality) if quality else small)
    assert (
        psnr(restorecli.sr(small, scale), PHOTO)
        > psnr(restorecli.sr(small, scale, strength=0), PHOTO) + gain
    )


@given(st.integers(1, 12), st.integers(1, 12), st.floats(1, 8))
def test_sr_gives_the_size_that_was_asked_for(height, width, scale):
    pixels = PHOTO[100 : 100 + height, 100 : 100 + width]
    result = restorecli.sr(pixels, scale)
    assert result.shape == (int(height * scale + 0.5), int(width * scale + 0.5), 3)
    assert result.mean() == pytest.approx(pixels.mean(), abs=3)
    assert restorecli.sr(pixels, width=3 * width + 1).shape[1] == 3 * width + 1


@pytest.mark.parametrize("scale", [2.5, 7])
def test_chained_views_leave_no_seam(monkeypatch, scale):
    whole = restorecli.sr(PHOTO[:6, :90], scale)
    monkeypatch.setattr(tiling, "BUDGET", 1)
    assert np.abs(restorecli.sr(PHOTO[:6, :90], scale).astype(int) - whole).max() <= 1


def test_hidden_colour_never_shows():
    inside = np.hypot(*np.mgrid[-20:20, -20:20]) < 12
    disc = np.dstack(
        [np.where(inside, shade, 255) for shade in (20, 30, 40)] + [inside * 255]
    ).astype(np.uint8)
    result = restorecli.sr(disc, 3)
    assert result[result[..., 3] > 0][:, :3].max() < 45
    assert result[..., 3].mean() == pytest.approx(disc[..., 3].mean(), rel=0.03)
    assert np.array_equal(restorecli.denoise(disc, 20)[~inside], disc[~inside])


def test_dejpeg_helps_also_after_cropping_and_spares_good_files():
    for quality, gain in ((10, 1), (95, 0)):
        damaged = to_bytes(jpeg(PLANES, quality))[3:, 5:]
        assert psnr(restorecli.dejpeg(damaged), PHOTO[3:, 5:]) > psnr(damaged, PHOTO[3:, 5:]) + gain


def test_derain_removes_streaks_and_spares_a_dry_picture():
    wet = to_bytes(rain.add_rain(PLANES, rain.streaks((256, 256), rng())))
    assert psnr(restorecli.derain(wet), PHOTO) > psnr(wet, PHOTO) + 4
    assert psnr(restorecli.derain(sample("chelsea.png")), sample("chelsea.png")) > 38


@pytest.mark.parametrize(
    "make", [lambda *a: masks.scattered(a[0], 0.5, a[1]), masks.scratches, masks.text]
)
@pytest.mark.parametrize("pixels", [PHOTO, PHOTO * np.float64(7.1)], ids=["bytes", "float"])
def test_inpaint_changes_only_the_mask_and_ignores_what_is_under_it(make, pixels):
    lost = make((256, 256), rng())[0]
    black, bright = (
        restorecli.inpaint(np.where(lost[..., None], v, pixels).astype(pixels.dtype), lost)
        for v in (0, 255 if pixels.itemsize == 1 else 1e9)
    )
    assert np.array_equal(black, bright)
    assert np.array_equal(black[~lost], pixels[~lost])
    smooth = np.moveaxis(fill.fill(to_planes(np.float32(pixels)), lost[None]), 0, -1)
    assert psnr(black, pixels) > psnr(smooth, pixels) + 1


def test_a_large_hole_is_filled_smoothly():
    lost = np.zeros((256, 256), bool)
    lost[40:220, 40:220] = True
    ramp = np.uint8(np.mgrid[100:180:256j, 0:256][0])
    assert np.abs(restorecli.inpaint(ramp * ~lost, lost).astype(int) - ramp).max() < 22


def test_filling_does_not_depend_on_the_tiles():
    lost = masks.blobs((256, 256), 0.5, 12, rng())
    view = fill.filled(View.of(PLANES), View.of(lost))
    whole = view.planes()
    for box in view.whole.tiles(50):
        assert np.allclose(view.read(box), whole[:, *box.slices], atol=1e-5)


def test_inpaint_works_only_around_the_mask():
    lost = np.zeros((900, 900), bool)
    lost[5:8, 5:9] = lost[800, 700] = lost[20, 850] = True
    assert sorted(inpaint.islands(lost, 100)) == [
        (5, 5, 8, 9),
        (20, 850, 21, 851),
        (800, 700, 801, 701),
    ]


def test_a_mask_of_the_wrong_size_gives_both_sizes():
    with pytest.raises(RestoreError, match="20×10 but the picture is 256×256"):
        restorecli.inpaint(PHOTO, np.zeros((10, 20)))


@pytest.mark.parametrize("scale", [1, 3])
def test_depth_keeps_edges_in_any_unit(scale):
    y, x = np.mgrid[:120, :120]
    truth = np.float32(np.where(np.hypot(y - 60, x - 50) < 30, 1.0, 3 + x / 200))
    small = truth.reshape(120 // scale, scale, -1, scale).mean((1, 3))
    holed = small * (rng().random(small.shape) > 0.3)
    metres, millimetres = (
        restorecli.depth(holed, scale),
        restorecli.depth(np.uint16(holed * 1000), scale),
    )
    assert np.abs(millimetres / 1000 - metres).mean() < 0.002
    assert metres.min() >= 1
    assert (
        np.abs(metres - truth).mean()
        < np.abs(gaussian_filter(truth, 0.5 * scale + 0.3) - truth).mean() / 1.5
    )
    assert scale > 1 or np.array_equal(metres[holed > 0], holed[holed > 0])


def test_a_thin_black_line_is_not_pepper():
    clean = GREY.copy()
    clean[-1], clean[:, 40] = 0, 0
    result = restorecli.denoise(to_bytes(noise.salt_and_pepper(to_planes(clean), 0.05, rng())))
    assert (result[-1] == 0).mean() > 0.9
    assert (result[:, 40] == 0).mean() > 0.9
