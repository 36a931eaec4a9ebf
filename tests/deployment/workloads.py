"""Jobs for worker processes, which must be able to import them, and requests that put load on a server."""

import http.client
import os
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import orjson
import psutil

from marginlab.core.deadline import check_deadline

XOR = {
    "points": [[0, 1], [1, 0], [0, 0], [1, 1]],
    "labels": ["A", "A", "B", "B"],
    "model": {"type": "svm", "C": None, "kernel": {"type": "polynomial", "p": 2, "lambda": 1, "theta": 1}},
}


def run_forever(marker_path=None, checks_deadline=True):
    """Create the file `marker_path` if it is given, then loop forever."""
    if marker_path:
        Path(marker_path).touch()
    while True:
        if checks_deadline:
            check_deadline()


def consume_cpu(seconds):
    """Consume `seconds` of CPU time, and return the process ID."""
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        check_deadline()
    return os.getpid()


def allocate_memory(megabytes):
    return len(bytearray(megabytes * 2**20))


def build_noise_problem(size=10_000, class_count=10, kernel=None, C=1000, seed=0):
    """Return a request body with random labels. By default, it is the slowest fit within the limits."""
    rng = np.random.default_rng(seed)
    return {
        "points": rng.uniform(-1, 1, (size, 2)).tolist(),
        "labels": rng.integers(class_count, size=size).tolist(),
        "model": {"type": "svm", "C": C, "kernel": kernel or {"type": "rbf", "lambda": 200}},
    }


@contextmanager
def open_request(url, body, path="/api/fit"):
    """Send a request and yield its connection without reading the response. The connection is closed on exit."""
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)) as connection:
        content = body if isinstance(body, bytes) else orjson.dumps(body)
        connection.request("POST", path, content, {"Content-Type": "application/json"})
        yield connection


def send_request(url, body, path="/api/fit"):
    """Return the response and its content."""
    with open_request(url, body, path) as connection:
        response = connection.getresponse()
        return response, response.read()


def find_workers(server):
    descendants = psutil.Process(server.pid).children(recursive=True)
    # On Windows each Python of a virtual environment is a launcher and its child.
    return [
        process
        for process in descendants
        if "marginlab.workers.worker_process" in process.cmdline() and not process.children()
    ]


def sum_cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)
