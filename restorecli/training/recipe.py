"""Recipes: every setting of a training run, read from TOML and checked."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from restorecli.errors import UsageError
from restorecli.levels import Levels

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NotNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Source(Settings):
    """A folder of pictures, and its share of the patches."""

    folder: str
    weight: Positive = 1
    reduce: list[Annotated[float, Field(ge=1)]] = Field([1.0], min_length=1)


class Recipe(Settings):
    task: Literal["denoise", "sr", "dejpeg", "derain", "inpaint", "depth", "diagnose"]
    damage: str
    network: dict[str, Any]
    data: list[Source] = Field(min_length=1)
    minutes: Positive
    start: str | None = None
    formatter: Literal["learned", "median", "bm3d"] | None = None
    sigma: list[Positive] = Field([5, 75], min_length=2, max_length=2)
    clipped: Share = 1
    grey: Share | None = None
    told: Positive | None = None
    streaks: str | None = None
    batch: Count = 8
    patch: Annotated[int, Field(ge=8)] = 64
    candidates: Count = 1
    loss: Literal["log-mse", "mse", "cross-level", "noise-diagnosis", "yes-or-no"] = "log-mse"
    floor: Positive = 2e-5
    relative_floor: NotNegative = 0
    window: Count | None = None
    alpha: Share = 0.3
    beta: Share = 0.3
    optimiser: Literal["muon", "sgd"] = "muon"
    rate: Positive = 0.01
    final_rate: Positive = 1e-4
    clip: Positive = 10
    decay: NotNegative = 0.06
    int8: bool = False
    seed: Annotated[int, Field(ge=0)] = 0

    @field_validator("sigma")
    @classmethod
    def _rising(cls, ends: list[float]) -> list[float]:
        if ends[0] > ends[1]:
            raise ValueError("the lower level comes first")
        return ends

    @property
    def blind_levels(self) -> Levels | None:
        """What the network is told whatever the picture, if the recipe fixes that."""
        return Levels.white(self.told / 255) if self.told else None

    @classmethod
    def check(cls, settings: dict[str, Any], origin: str = "recipe") -> Self:
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise UsageError(f"{origin}: {'; '.join(faults)}") from None

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.check(tomllib.loads(path.read_text("utf-8-sig")), str(path))
        except UnicodeDecodeError:
            raise UsageError(f"{path}: the recipe is not UTF-8 text; save it as UTF-8") from None
        except (OSError, tomllib.TOMLDecodeError) as error:
            raise UsageError(f"{path}: {error}") from None

    def changed(self, **settings: Any) -> Self:
        return self.check(self.model_dump() | settings)

    def toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_defaults=True))
