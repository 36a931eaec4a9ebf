"""The worked solution and the check over HTTP, beside a plain fit of the same problem."""

import argparse
import time

import numpy as np

from marginlab.data.generators import generate
from tests.benchmark.timing import TimedClient, print_table
from tests.servers import run_server

QUADRATIC, RADIAL = {"type": "polynomial", "p": 2}, {"type": "rbf"}
TENTH = {"type": "polynomial", "p": 10}
FRACTION_PARAMETERS = {"lambda": "991/983", "theta": "1/997"}


def generate_integer_points(size, seed):
    """Return integer coordinates with alternating labels, as in a homework exercise."""
    return np.random.default_rng(seed).integers(-3, 4, (size, 2)).tolist(), ["AB"[i % 2] for i in range(size)]


def generate_fraction_points(size, seed):
    parts = np.random.default_rng(seed).integers(1000, 10_000, (size, 2, 2))
    return [[f"{numerator}/{denominator}" for numerator, denominator in row] for row in parts], [
        "AB"[i % 2] for i in range(size)
    ]


def create_sampler(shape):
    return lambda size, seed: generate(shape, size, 0.2, seed)


# (name, sampler, point count, kernel, sample count)
CASES = [
    ("Integers, quadratic", generate_integer_points, 4, QUADRATIC, 15),
    ("Integers, quadratic", generate_integer_points, 20, QUADRATIC, 15),
    ("Long fractions, cubic", generate_fraction_points, 24, QUADRATIC | FRACTION_PARAMETERS | {"p": 3}, 9),
    ("Long fractions, degree 10", generate_fraction_points, 4, TENTH | FRACTION_PARAMETERS, 9),
    ("Moons, radial", create_sampler("moons"), 40, RADIAL, 15),
    ("Moons, radial", create_sampler("moons"), 400, RADIAL, 9),
    ("Moons, radial", create_sampler("moons"), 10_000, RADIAL, 3),
    ("Moons, degree 10", create_sampler("moons"), 10_000, TENTH, 3),
    ("Ten classes, radial", create_sampler("ten_blobs"), 10_000, RADIAL, 1),
]


def measure_case(client, sampler, size, kernel, seed):
    """Return whether the solution is exact, and the seconds to fit, explain, and check a correct and an incorrect α."""
    points, labels = sampler(size, seed)
    body = {"points": points, "labels": labels, "model": {"type": "svm", "C": 10, "kernel": kernel}}
    fit_seconds, fit = client.post("/api/fit", body)
    explain_seconds, explanation = client.post("/api/explain", body | {"selected": 0})
    alpha = fit["machines"][0]["alpha"]
    correct_check_seconds, accepted = client.post(
        "/api/check", body | {"answer": {"alpha": [f"{a:.3e}" for a in alpha]}}
    )
    incorrect_check_seconds, rejected = client.post("/api/check", body | {"answer": {"alpha": ["1/7"] * size}})
    assert accepted["verdict"] == "optimal" != rejected["verdict"]
    return explanation["exact"], fit_seconds, explain_seconds, correct_check_seconds, incorrect_check_seconds


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=int(time.time()) % 10**6)
    seed, rows = parser.parse_args(arguments).seed, []
    with run_server() as (url, _):
        client = TimedClient(url)
        for size in (20, 2000):
            measure_case(client, create_sampler("moons"), size, RADIAL, 0)
        for name, sampler, size, kernel, sample_count in CASES:
            exact, *times = np.transpose(
                [measure_case(client, sampler, size, kernel, seed + k) for k in range(sample_count)]
            )
            medians = (f"{1e3 * np.median(seconds):.0f}" for seconds in times)
            rows.append([name, f"{size:,}", f"{exact.sum():.0f} of {sample_count}", *medians])
    print(f"C = 10; seed {seed}. Median round trip in ms.\n")
    print_table(["Problem", "Points", "Exact", "Fit", "Explain", "Check a correct α", "Check an incorrect α"], rows)


if __name__ == "__main__":
    main()
