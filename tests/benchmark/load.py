"""Load test of one server with a class of students: python -m tests.benchmark.load

Students refit on a fixed schedule, and latency is measured from a request's scheduled time, so a stall counts in every
request that it delays. The students are simulated on the same machine, and use some of its CPU time.
"""

import asyncio
import json
import select
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from itertools import cycle
from urllib.parse import urlsplit

import numpy as np
import orjson
import psutil

from marginlab.core.limits import MAX_BODY_BYTES, MAX_POINTS
from marginlab.data.generators import generate
from tests.benchmark.timing import print_table
from tests.deployment.workloads import build_noise_problem, find_workers, open_request, sum_cpu_seconds
from tests.servers import run_server, wait_until

STUDENT_COUNT, POINT_COUNT, REQUESTS_PER_SECOND = 40, 40, 5
TRIAL_SECONDS = 4
TARGET_MS = 100
KERNELS = [{"type": "linear"}, {"type": "polynomial", "p": 3}, {"type": "rbf", "lambda": 2}, {"type": "tanh"}]
SHAPES = ["moons", "circles", "blobs"]


def encode_request(body, path="/api/fit"):
    content = body if isinstance(body, bytes) else orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY)
    head = f"POST {path} HTTP/1.1\r\nHost: lab\r\nContent-Type: application/json\r\nContent-Length: {len(content)}"
    return head.encode() + b"\r\n\r\n" + content


def build_student_problem(student_index, point_count=POINT_COUNT):
    points, labels = generate(SHAPES[student_index % len(SHAPES)], point_count, 0.15, student_index)
    model = {"type": "svm", "C": 10, "kernel": KERNELS[student_index % len(KERNELS)]}
    view = np.column_stack([points.min(axis=0) - 0.5, points.max(axis=0) + 0.5])
    return {"points": points, "labels": labels, "model": model, "view": view, "fill": True}


def generate_drag_requests(student_index):
    """Yield the requests that the page sends while one student drags a point."""
    problem = build_student_problem(student_index)
    for _ in range(TRIAL_SECONDS * REQUESTS_PER_SECOND):
        problem["points"][0] += 0.02
        yield encode_request(problem)


def build_background_loads():
    """Return each trial's background load: per client, the requests that it sends in a continuous loop."""
    fit = encode_request(
        build_noise_problem() | {"probe": build_noise_problem(seed=1)["points"], "fill": True, "slacks": True}
    )
    long_number = "*".join("1" * 50)
    expression_fields = {"points": [[long_number] * 2] * MAX_POINTS, "probe": [[long_number] * 2] * MAX_POINTS}
    rows = "\n".join(f"{k % 97}.5," * 70 + "AB"[k % 2] for k in range(MAX_POINTS))
    bodies = [
        encode_request(b'{"points":[' + b"[]," * (MAX_BODY_BYTES // 3 - 10) + b"[]]}"),
        encode_request(b"{" + b",".join(b'"%x":0' % key for key in range(32_000)) + b"}"),
        encode_request(build_noise_problem(1400) | {"points": [[long_number] * 2] * 1400}),
        encode_request({"data": [{"x": [[0.5]] * 240_000}]}, "/api/export/html"),
        encode_request(build_noise_problem() | expression_fields | {"classes": []}),
        encode_request(rows.encode(), "/api/import"),
    ]
    return {
        "none": [],
        "the heaviest fit": [[fit]],
        "the heaviest fit, from ten clients": [[fit]] * 10,
        "the heaviest search": [[encode_request(build_noise_problem(), "/api/experiments/search")]],
        "bodies that are costly to parse": [bodies[k:] + bodies[:k] for k in (0, 3)],
    }


async def send_request(reader, writer, request):
    writer.write(request)
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    if b"chunked" in head:
        await reader.readuntil(b"\r\n0\r\n\r\n")
        return int(head[9:12]), b""
    return int(head[9:12]), await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))


async def open_connection(url):
    return await asyncio.open_connection(urlsplit(url).hostname, urlsplit(url).port, limit=2**24)


async def simulate_student(url, requests, scheduled_time, latencies, outcomes):
    reader, writer = await open_connection(url)
    with closing(writer):
        for request in requests:
            await asyncio.sleep(scheduled_time - time.perf_counter())
            status, content = await send_request(reader, writer, request)
            latencies.append(1000 * (time.perf_counter() - scheduled_time))
            outcomes[status == 200 and content.startswith(b'{"status":"ok"')] += 1
            scheduled_time += 1 / REQUESTS_PER_SECOND


async def send_background_load(url, requests):
    reader, writer = await open_connection(url)
    with closing(writer):
        for request in cycle(requests):
            if (await send_request(reader, writer, request))[0] == 503:
                await asyncio.sleep(1)


async def run_trial(url, student_count, background_load=()):
    """Return the median, 95th percentile and maximum latency, and the error count."""
    drags, latencies, outcomes = [list(generate_drag_requests(k)) for k in range(student_count)], [], Counter()
    senders = [asyncio.create_task(send_background_load(url, requests)) for requests in background_load]
    starts = time.perf_counter() + 0.2 + np.random.default_rng(0).uniform(0, 1 / REQUESTS_PER_SECOND, student_count)
    await asyncio.gather(
        *(simulate_student(url, *pair, latencies, outcomes) for pair in zip(drags, starts, strict=True))
    )
    for sender in senders:
        sender.cancel()
        with suppress(asyncio.CancelledError):
            await sender
    return *np.percentile(latencies, [50, 95, 100]).round(1), outcomes[False]


@contextmanager
def run_idle_server(workers):
    """Yield (url, process) once the initial worker processes have started and are idle."""

    def is_idle():
        before = sum_cpu_seconds(worker_processes := find_workers(server))
        time.sleep(0.3)
        return len(worker_processes) == workers and sum_cpu_seconds(worker_processes) == before

    with run_server(workers=workers, log_level="error", fit_seconds=10) as (url, server):
        wait_until(is_idle)
        yield url, server


def print_latency_table():
    with run_server(workers=2, log_level="error") as (url, _):
        rows = [["none, from the first health check", *asyncio.run(run_trial(url, STUDENT_COUNT))]]
    with run_idle_server(workers=2) as (url, _):
        rows += [
            [name, *asyncio.run(run_trial(url, STUDENT_COUNT, background_load))]
            for name, background_load in build_background_loads().items()
        ]
    print(
        f"{STUDENT_COUNT} students refit {POINT_COUNT} points {REQUESTS_PER_SECOND} times a second, "
        "on two server processes.\n"
    )
    print_table(["Background load", "Median, ms", "p95, ms", "Maximum, ms", "Errors"], rows)


def print_capacity_table():
    """Add students to one server process until the 95th percentile latency exceeds `TARGET_MS`."""
    rows = []
    with run_idle_server(workers=1) as (url, server):
        server_processes, student_count = [psutil.Process(server.pid)], STUDENT_COUNT
        while not rows or rows[-1][1] <= TARGET_MS:
            before = sum_cpu_seconds(server_processes)
            _, p95, _, error_count = asyncio.run(run_trial(url, student_count))
            cpu_fraction = (sum_cpu_seconds(server_processes) - before) / TRIAL_SECONDS
            rows.append(
                [
                    student_count,
                    p95,
                    f"{cpu_fraction:.0%}",
                    round(1000 * cpu_fraction / student_count / REQUESTS_PER_SECOND, 2),
                    error_count,
                ]
            )
            # Use large increments at low CPU utilisation, and small ones near saturation.
            student_count = max(student_count + 10, int(0.09 * student_count / cpu_fraction) * 10)
    print_table(["Students on one core", "p95, ms", "CPU utilisation", "CPU ms per fit", "Errors"], rows)


def print_resource_table():
    def get_rss_megabytes(processes):
        return max(process.memory_info().rss for process in processes) // 2**20

    start = time.perf_counter()
    with run_server():
        rows = [["Startup time", f"{time.perf_counter() - start:.2f} s"]]
    with run_idle_server(workers=1) as (url, server):
        server_processes, worker_processes = [psutil.Process(server.pid)], find_workers(server)
        rows += [
            ["Idle server process", f"{get_rss_megabytes(server_processes)} MB"],
            ["Idle worker process", f"{get_rss_megabytes(worker_processes)} MB"],
        ]
        points, labels = generate("moons", MAX_POINTS, 0.2, 0)
        moons = build_noise_problem(kernel={"type": "rbf", "lambda": 8}, C=10) | {
            "points": points.tolist(),
            "labels": list(labels),
        }
        for name, body in (("10,000 points, moons, RBF λ = 8", moons), ("the heaviest fit", build_noise_problem())):
            peaks, start = (0, 0), time.perf_counter()
            with open_request(url, body) as connection:
                while not select.select([connection.sock], [], [], 0.01)[0]:
                    peaks = np.maximum(
                        peaks, [get_rss_megabytes(server_processes), get_rss_megabytes(worker_processes)]
                    )
                status = json.loads(connection.getresponse().read())["status"]
            outcome = f"{status} after {time.perf_counter() - start:.1f} s"
            rows.append([f"Peak of server + worker process on {name} ({outcome})", "{} + {} MB".format(*peaks)])
    print_table(["", "Measured"], rows)


def main():
    print_latency_table()
    print_capacity_table()
    print_resource_table()


if __name__ == "__main__":
    main()
