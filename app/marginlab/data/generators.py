"""Seeded example data sets. All but the Gaussians lie around the unit square, like XOR."""

from collections.abc import Callable
from functools import partial
from string import ascii_uppercase
from typing import Literal, cast, get_args

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from marginlab.core.limits import MAX_POINTS

Floats = NDArray[np.float64]
Sample = tuple[Floats, NDArray[np.int64]]
# Points, and their targets if they have any.
UnlabelledSample = tuple[Floats, Floats | None]
Shape = Literal[
    "xor",
    "noisy_xor",
    "blobs",
    "circles",
    "moons",
    "spirals",
    "checkerboard",
    "three_blobs",
    "ten_blobs",
    "gaussians",
]

RegressionShape = Literal["sine", "sinc", "line_outliers", "surface"]
DensityShape = Literal["cloud", "two_clouds", "ring", "two_peaks"]
AnyShape = Literal[Shape, RegressionShape, DensityShape]

SHAPES: tuple[Shape, ...] = get_args(Shape)
TASK_SHAPES = {"classification": SHAPES, "regression": get_args(RegressionShape), "density": get_args(DensityShape)}
MAX_NOISE = 1.0
_CENTRE = 0.5
_DECIMALS = 3
# In a shape with outliers, every point whose number is a multiple of this is one.
_OUTLIER_PERIOD = 10
# The classes alternate, so that any number of points is balanced.
_XOR_CORNERS = np.array([[0.0, 1.0], [0.0, 0.0], [1.0, 0.0], [1.0, 1.0]])


def _convert_polar(radius: Floats, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _sample_noisy_xor(size: int, rng: Generator) -> Sample:
    index = np.arange(size)
    return _XOR_CORNERS[index % 4] + rng.normal(0, 0.05, (size, 2)), index % 2


def _sample_blobs(count: int, spread: float, size: int, rng: Generator) -> Sample:
    """Sample isotropic clusters whose centres are evenly spaced on a circle."""
    classes = np.arange(size) % count
    radius = np.full(size, 0.6 + 0.05 * count)
    centres = _convert_polar(radius, 0.75 * np.pi + 2 * np.pi * classes / count)
    return _CENTRE + centres + rng.normal(0, spread, (size, 2)), classes


def _sample_circles(size: int, rng: Generator) -> Sample:
    classes = np.arange(size) % 2
    return _CENTRE + _convert_polar(0.45 + 0.65 * classes, rng.uniform(0, 2 * np.pi, size)), classes


def _sample_moons(size: int, rng: Generator) -> Sample:
    classes = np.arange(size) % 2
    upper = _convert_polar(np.full(size, 0.8), rng.uniform(0, np.pi, size)) - [0.4, 0.2]
    return _CENTRE + upper * (1 - 2 * classes)[:, None], classes


def _sample_spirals(size: int, rng: Generator) -> Sample:
    classes = np.arange(size) % 2
    # The square root spreads the points evenly along an arm.
    progress = np.sqrt(rng.uniform(0.01, 1, size))
    return _CENTRE + _convert_polar(1.3 * progress, np.pi * (3 * progress + classes)), classes


def _sample_checkerboard(size: int, rng: Generator) -> Sample:
    classes = np.arange(size) % 2
    row = rng.integers(0, 4, size)
    column = 2 * rng.integers(0, 2, size) + (row + classes) % 2
    cells = np.column_stack([column, row])
    return _CENTRE + 0.625 * (cells + rng.uniform(0, 1, (size, 2)) - 2), classes


def _sample_gaussians(size: int, rng: Generator) -> Sample:
    classes = np.arange(size) % 2
    return rng.normal(0, 1, (size, 2)) + classes[:, None], classes


_SAMPLERS: dict[Shape, Callable[[int, Generator], Sample]] = {
    "noisy_xor": _sample_noisy_xor,
    "blobs": partial(_sample_blobs, 2, 0.2),
    "circles": _sample_circles,
    "moons": _sample_moons,
    "spirals": _sample_spirals,
    "checkerboard": _sample_checkerboard,
    "three_blobs": partial(_sample_blobs, 3, 0.2),
    "ten_blobs": partial(_sample_blobs, 10, 0.05),
    "gaussians": _sample_gaussians,
}


def _sample_function(
    function: Callable[..., Floats], dimension: int, radius: float, size: int, rng: Generator
) -> UnlabelledSample:
    points = rng.uniform(-radius, radius, (size, dimension))
    return points, function(*points.T)


def _sample_line_outliers(size: int, rng: Generator) -> UnlabelledSample:
    x = rng.uniform(-3, 3, size)
    outliers = slice(_OUTLIER_PERIOD - 1, None, _OUTLIER_PERIOD)
    # They lie on one side and at one end, so that they tilt least squares.
    x[outliers] = np.abs(x[outliers]) / 2 + 1.5
    targets = x / 2
    targets[outliers] -= rng.uniform(2, 3.5, len(x[outliers]))
    return x[:, None], targets


def _sample_cloud(size: int, rng: Generator) -> UnlabelledSample:
    points = rng.normal(0, 1, (size, 2)) @ np.array([[0.3, 0.12], [0.0, 0.2]])
    outliers = points[_OUTLIER_PERIOD - 1 :: _OUTLIER_PERIOD]
    outliers[:] = _convert_polar(rng.uniform(1.1, 1.6, len(outliers)), rng.uniform(0, 2 * np.pi, len(outliers)))
    return _CENTRE + points, None


def _sample_ring(size: int, rng: Generator) -> UnlabelledSample:
    return _CENTRE + _convert_polar(np.full(size, 1.1), rng.uniform(0, 2 * np.pi, size)), None


def _sample_two_peaks(size: int, rng: Generator) -> UnlabelledSample:
    is_minor = np.arange(size) % 3 == 2
    return rng.normal(np.where(is_minor, 1.5, -1.0), np.where(is_minor, 0.3, 0.6))[:, None], None


_UNLABELLED_SAMPLERS: dict[str, Callable[[int, Generator], UnlabelledSample]] = {
    "sine": partial(_sample_function, np.sin, 1, np.pi),
    "sinc": partial(_sample_function, np.sinc, 1, 3.0),
    "line_outliers": _sample_line_outliers,
    "surface": partial(_sample_function, lambda x1, x2: np.sin(1.5 * x1) * np.cos(x2), 2, 2.0),
    "cloud": _sample_cloud,
    "two_clouds": lambda size, rng: (_sample_blobs(2, 0.2, size, rng)[0], None),
    "ring": _sample_ring,
    "two_peaks": _sample_two_peaks,
}


def _validate_arguments(size: int, noise: float) -> None:
    if not 1 <= size <= MAX_POINTS:
        raise ValueError(f"size must be between 1 and {MAX_POINTS}, not {size}")
    if not 0 <= noise <= MAX_NOISE:
        raise ValueError(f"noise must be between 0 and {MAX_NOISE}, not {noise}")


def generate(shape: Shape, size: int = 100, noise: float = 0.1, seed: int = 0) -> tuple[Floats, list[str]]:
    """Return (size, 2) points, to three decimals, and their labels "A", "B", … in turn.

    `noise` is the standard deviation of a Gaussian jitter. Two shapes are fixed by definition:
    "xor" is always the four corners, and "gaussians" is N((0,0), I) against N((1,1), I) with no
    jitter. Another seed is another sample of the same distribution, so it serves as a test set.
    """
    _validate_arguments(size, noise)
    if shape == "xor":
        return _XOR_CORNERS[[0, 2, 1, 3]], ["A", "A", "B", "B"]
    if shape not in _SAMPLERS:
        raise ValueError(f"shape must be xor or one of {', '.join(_SAMPLERS)}, not {shape!r}")
    rng = np.random.default_rng(seed)
    points, classes = _SAMPLERS[shape](size, rng)
    if shape != "gaussians":
        points += rng.normal(0, noise, points.shape)
    return points.round(_DECIMALS), [ascii_uppercase[index] for index in classes]


def generate_fields(shape: AnyShape, size: int = 100, noise: float = 0.1, seed: int = 0) -> dict[str, object]:
    """Return a shape of any task as fields of /api/fit: `points`, with `labels`, `targets` or neither.

    In a regression `noise` jitters the targets only.
    """
    if shape not in _UNLABELLED_SAMPLERS:
        return dict(zip(("points", "labels"), generate(cast(Shape, shape), size, noise, seed), strict=True))
    _validate_arguments(size, noise)
    rng = np.random.default_rng(seed)
    points, targets = _UNLABELLED_SAMPLERS[shape](size, rng)
    if targets is None:
        return {"points": (points + rng.normal(0, noise, points.shape)).round(_DECIMALS)}
    return {"points": points.round(_DECIMALS), "targets": (targets + rng.normal(0, noise, size)).round(_DECIMALS)}
