from collections import Counter
from typing import get_args

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from marginlab.data.generators import Shape, generate

RANDOM_SHAPES = [shape for shape in get_args(Shape) if shape != "xor"]


def test_xor_is_the_four_corners_for_any_parameters():
    points, labels = generate("xor", 50, 0.3, 7)
    assert points.tolist() == [[0, 1], [1, 0], [0, 0], [1, 1]]
    assert labels == ["A", "A", "B", "B"]


@pytest.mark.parametrize("shape", RANDOM_SHAPES)
def test_a_seed_fixes_a_balanced_sample(shape):
    points, labels = generate(shape, 101, 0.1, 3)
    counts = Counter(labels).values()
    assert points.shape == (101, 2)
    assert max(counts) - min(counts) == 1
    assert np.array_equal(points, generate(shape, 101, 0.1, 3)[0])
    assert not np.array_equal(points, generate(shape, 101, 0.1, 4)[0])


@pytest.mark.parametrize("shape", [shape for shape in RANDOM_SHAPES if shape != "gaussians"])
def test_another_seed_is_a_test_set_and_noise_makes_it_harder(shape):
    def compute_accuracy(noise):
        return KNeighborsClassifier(1).fit(*generate(shape, 2000, noise, 0)).score(*generate(shape, 500, noise, 1))

    assert compute_accuracy(0) > 0.93
    assert compute_accuracy(0.5) < compute_accuracy(0) - 0.1


def test_the_gaussians_have_the_bayes_error_of_the_course():
    points, labels = generate("gaussians", 10_000, 0.5, 0)
    is_second_class = np.array(labels) == "B"
    assert points[is_second_class].mean(axis=0) == pytest.approx([1, 1], abs=0.05)
    assert np.cov(points[~is_second_class].T) == pytest.approx(np.eye(2), abs=0.06)
    assert np.mean((points.sum(axis=1) > 1) != is_second_class) == pytest.approx(0.2398, abs=0.015)


@pytest.mark.parametrize(
    ("field", "value"), [("shape", "squares"), ("size", 0), ("size", 10_001), ("noise", -1), ("noise", 2)]
)
def test_an_invalid_setting_is_named_in_the_error(client, field, value):
    settings = {"shape": "moons", field: value}
    with pytest.raises(ValueError, match=field):
        generate(**settings)
    response = client.post("/api/generate", json=settings)
    assert response.status_code == 422
    assert field in response.json()["message"]


def test_the_route_gives_the_same_sample(client):
    points, labels = generate("spirals", 30, 0.05, 9)
    response_body = client.post("/api/generate", json={"shape": "spirals", "size": 30, "noise": 0.05, "seed": 9}).json()
    assert response_body == {"points": points.tolist(), "labels": labels}
