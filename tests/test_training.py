"""Recipes, examples and runs."""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import imageio.v3 as iio
import numpy as np
import pytest
import torch
from conftest import PHOTO, noisy, psnr, sample

import restorecli
from restorecli.errors import UsageError
from restorecli.models.lookup import find
from restorecli.models.record import WEIGHTS
from restorecli.models.registry import SHIPPED
from restorecli.networks.catalogue import build
from restorecli.training import loop, run
from restorecli.training.batches import Batches
from restorecli.training.recipe import Recipe
from restorecli.training.sources import pools

KEPT = Path(__file__).parent / "formats/1"
TINY = (KEPT / "run/recipe.toml").read_text("utf-8") if KEPT.exists() else ""


@pytest.fixture(autouse=True)
def pictures(_apart, monkeypatch):
    monkeypatch.setattr(loop, "HELD_OUT_PATCHES", 16)
    # A clock that ticks when it is read, so that a budget buys the same steps on every machine.
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=itertools.count(0, 0.05).__next__))
    Path("pictures").mkdir()
    for number in range(4):
        iio.imwrite(
            f"pictures/{number}.png", sample("coffee.png")[100:200, number * 120 :][:, :120]
        )


def striped(pixels, seed):
    return (
        (pixels + np.random.default_rng(seed).normal(0, 14, (1, pixels.shape[1], 1)))
        .clip(0, 255)
        .astype(np.uint8)
    )


@pytest.mark.parametrize(
    "path", sorted(SHIPPED.glob("*/recipe.toml")), ids=lambda path: path.parent.name
)
def test_every_recipe_makes_seeded_batches_that_its_network_takes(path):
    recipe = Recipe.read(path).changed(data=[{"folder": "pictures"}], streaks=None, batch=6)
    network = build(recipe.network)
    batches = Batches(
        recipe, pools(recipe, Path(), Path("pack")).training, network.scales, network.channels
    )
    batch = batches[1]
    assert torch.equal(batch.planes, batches[1].planes)
    assert batch.planes.isfinite().all()
    assert network(batch.planes, batch.levels, batch.scale).shape == batch.target.shape


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (("minutes", "minuets"), "minuets"),
        (("batch = 4", "batch = -1"), "batch"),
        (("batch = 4", "sigma = [50, 10]"), "sigma"),
        (('"white"', '"hail"'), "hail"),
        (("widths", "widhts"), "widhts"),
        (("batch = 4", "batch = "), "line"),
        (("patch = 32", "patch = 31"), "patch"),
        (('"white"', '"holes"'), "damage"),
        (('"white"', '"pairs"'), "input"),
    ],
)
def test_a_wrong_recipe_names_its_fault(cli, change, named):
    Path("recipe.toml").write_text(TINY.replace(*change))
    assert named in cli("train", "recipe.toml", "-o", "model", status=2).err
    assert not Path("model").exists()


def test_a_recipe_from_a_windows_editor_is_the_same_recipe():
    Path("recipe.toml").write_text(TINY, "utf-8-sig", newline="\r\n")
    assert Recipe.read(Path("recipe.toml")) == Recipe.read(KEPT / "run/recipe.toml")
    Path("recipe.toml").write_text(TINY, "utf-16")
    with pytest.raises(UsageError, match="UTF-8"):
        Recipe.read(Path("recipe.toml"))


def test_a_run_of_format_1_resumes_and_its_model_works(cli):
    shutil.copytree(KEPT / "run", "run")
    Path("recipe.toml").write_text(TINY.replace("batch = 4", "batch = 5"))
    assert "another batch" in cli("train", "recipe.toml", "-o", "run", "--resume", status=2).err
    assert "--resume" in cli("train", "recipe.toml", "-o", "run", status=2).err
    said = cli("train", "-o", "run", "--resume", "--data", ".").err
    assert "at the start" not in said
    assert Path("run/curve.csv").read_text().startswith((KEPT / "run/curve.csv").read_text())
    assert sorted(os.listdir("run")) == [  # noqa: PTH208
        "README.md",
        "curve.csv",
        "curve.png",
        "graph-x1.onnx",
        "model.json",
        "recipe.toml",
        "weights.safetensors",
    ]
    assert restorecli.denoise(PHOTO, 5, model="run").shape == PHOTO.shape
    assert "not empty" in cli("train", "recipe.toml", "-o", "run", "--resume", status=2).err


def test_fine_tuning_on_pairs_learns_a_new_damage(cli):
    shutil.copytree("pictures", "pairs/target")
    Path("pairs/input").mkdir()
    for number in range(4):
        iio.imwrite(
            f"pairs/input/{number}.png", striped(iio.imread(f"pictures/{number}.png"), number)
        )
    cli("train", "--task", "denoise", "--data", "pairs", "--minutes", 0.15, "-o", "mine")
    damaged = striped(PHOTO, 9)
    assert find("mine").levels is not None
    assert psnr(restorecli.denoise(damaged, model="mine"), PHOTO) > psnr(damaged, PHOTO) + 1


@pytest.mark.parametrize("task", ["denoise", "sr", "dejpeg", "derain", "inpaint", "depth"])
def test_every_task_can_be_fine_tuned(cli, task):
    cli("train", "--task", task, "--data", "pictures", "--minutes", 0.001, "-o", "mine")
    assert find("mine").task == task
    find("mine").verify()


def test_a_run_that_goes_wrong_leaves_the_weights_it_began_with():
    recipe = Recipe.read(SHIPPED / "gaussian/recipe.toml")
    recipe = recipe.changed(
        data=[{"folder": "pictures"}], start="gaussian", rate=3.0, minutes=0.003, batch=4
    )
    run.train(recipe, Path("mine"))
    assert find("mine").read(WEIGHTS) == find("gaussian").read(WEIGHTS)


def test_a_recipe_can_ask_for_a_graph_with_integers():
    recipe = Recipe.read(SHIPPED / "gaussian/recipe.toml").changed(
        data=[{"folder": "pictures"}], start="gaussian", minutes=0.001, batch=4, int8=True
    )
    run.train(recipe, Path("mine"))
    assert "graph-x1-int8.onnx" in find("mine").files
    pixels = noisy(PHOTO)
    rounded, exact = (restorecli.denoise(p, 25, model="mine") for p in (pixels, pixels / 255))
    assert psnr(rounded, PHOTO) == pytest.approx(psnr(exact * 255, PHOTO), abs=0.05)


def test_two_processes_train_one_model():
    Path("recipe.toml").write_text(TINY)
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        "2",
        "--master-addr",
        "127.0.0.1",
    ]
    command = [
        *torchrun,
        "-m",
        "restorecli",
        "train",
        "recipe.toml",
        "--from",
        KEPT / "model",
        "-o",
        "mine",
    ]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    )
    assert (done.returncode, done.stderr.count("wrote mine")) == (0, 1), done.stderr
    find("mine").verify()


def test_batch_statistics_freeze_halfway_when_there_are_several_scales():
    recipe = Recipe.read(SHIPPED / "bae-sr/recipe.toml").changed(data=[{"folder": "pictures"}])
    network, data = build(recipe.network), pools(recipe, Path(), Path("pack"))
    trainer = loop.Trainer(recipe, network, data, network.scales, torch.device("cpu"))
    for step, share in enumerate((0.1, 0.6, 0.9)):
        trainer.step(trainer.batches[step].to(trainer.device), share, step)
    assert network.first[1].num_batches_tracked == 1
