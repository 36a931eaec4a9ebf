"""Time drags through a delaying proxy: `python -m tests.benchmark.network`.

An update is an animation frame with a new fit. Its latency runs from the input that was fitted to that frame.
"""

import argparse
import json
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from marginlab.core.json import serialise_json
from tests.benchmark.chromium import run_chromium
from tests.benchmark.load import POINT_COUNT, STUDENT_COUNT, build_student_problem, run_idle_server
from tests.benchmark.page import MODEL, MOVE_COUNT
from tests.benchmark.timing import print_table
from tests.browser.lab import IDLE_BOARD, TO_PIXEL_SCRIPT, build_module_script, encode_fragment, generate_points
from tests.delaying_proxy import run_delaying_proxy
from tests.javascript.conftest import build_node_command

DRAG_SECONDS = MOVE_COUNT / 60
WATCH_UPDATES = """({watch}) => {
  const inputTimes = new Map();
  const updates = new Map();
  window.updates = updates;
  watch(({state}) => [state], ({state}) => inputTimes.set(state, performance.now()));
  watch(({fit}) => [fit.result], ({fit}) => requestAnimationFrame((frameTime) => {
    updates.set(frameTime, performance.now() - inputTimes.get(fit.result.state));
  }));
}"""
LOCATE_SLIDER = """() => {
  const slider = document.querySelector("#controls [type=range][aria-label^=C]");
  slider.scrollIntoView({block: "center"});
  const {x, y, width, height} = slider.getBoundingClientRect();
  return [x + width / 2, y + height / 2, width / Number(slider.max)];
}"""


def build_point_path(browser, points):
    x, y = browser.evaluate(build_module_script("board/board.js", TO_PIXEL_SCRIPT), points[0]["x"])
    return [(x + 100 * np.sin(angle), y + 100 * (1 - np.cos(angle))) for angle in np.arange(MOVE_COUNT) / 20]


def build_slider_path(browser, _points):
    """Return pixels that move the slider of C back and forth, by one stop per move."""
    x, y, stop_width = browser.evaluate(LOCATE_SLIDER)
    return [(x + stop_width * (abs(index % 12 - 6) - 3), y) for index in range(MOVE_COUNT)]


def measure_drag(browser, url, size, build_path):
    """Return the updates per second, and their median latency in ms."""
    points = generate_points("moons", size, seed=size)
    with browser.open_tab(f"{url}/#{encode_fragment({'points': points, 'model': MODEL})}"):
        browser.wait_for_selector(IDLE_BOARD)
        # Long enough for the pipeline to expire, so that its ramp-up is measured too.
        time.sleep(1.5)
        pixels = build_path(browser, points)
        dispatch_mouse_event = partial(browser.send_command, "Input.dispatchMouseEvent", button="left", buttons=1)
        dispatch_mouse_event(type="mousePressed", x=pixels[0][0], y=pixels[0][1])
        browser.evaluate(build_module_script("core/store.js", WATCH_UPDATES))
        start = time.perf_counter()
        for index, (x, y) in enumerate(pixels):
            time.sleep(max(start + index / 60 - time.perf_counter(), 0))
            dispatch_mouse_event(type="mouseMoved", x=x, y=y)
        browser.wait_for_selector(IDLE_BOARD)
        latencies = browser.evaluate("() => [...updates.values()].slice(1)")
    return len(latencies) / DRAG_SECONDS, round(np.median(latencies))


def print_drag_table(urls, sizes):
    rows = []
    with run_chromium() as browser:
        for size in sizes:
            for name, build_path in (("Point", build_point_path), ("Slider", build_slider_path)):
                rates, latencies = zip(*(measure_drag(browser, url, size, build_path) for url in urls), strict=True)
                rows.append([name, f"{size:,}", *map(round, rates), f"{rates[1] / rates[0]:.0%}", *latencies])
    header = ["Drag", "Points", "Loopback, updates/s", "Delayed, updates/s", "Ratio"]
    print_table([*header, "Loopback p50, ms", "Delayed p50, ms"], rows)


def measure_class(url, point_count):
    """Return a table row for STUDENT_COUNT students who all drag at once."""
    problems = [build_student_problem(index, point_count) for index in range(STUDENT_COUNT)]
    options = serialise_json({"url": url, "problems": problems, "seconds": DRAG_SECONDS})
    with tempfile.TemporaryDirectory() as directory:
        command = [*build_node_command(Path(directory)), Path(__file__).with_name("students.js")]
        report = json.loads(subprocess.run(command, input=options, stdout=subprocess.PIPE, check=True).stdout)
    return [
        f"{point_count:,}",
        round(len(report["latencies"]) / STUDENT_COUNT / DRAG_SECONDS, 1),
        *np.percentile(report["latencies"], [50, 95]).round().astype(int),
        report["statuses"].get("503", 0),
        f"{report['finishedCount']} of {STUDENT_COUNT}",
    ]


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--round-trip", type=float, default=80, help="in ms")
    parser.add_argument("--sizes", type=int, nargs="*", default=[20, 200, 2000])
    parser.add_argument("--class-sizes", type=int, nargs="*", default=[POINT_COUNT, 1000], help="points per student")
    options = parser.parse_args(arguments)
    with run_idle_server(workers=1) as (url, _), run_delaying_proxy(url, options.round_trip) as delayed_url:
        print(f"One server process, and a round trip of {options.round_trip:g} ms.\n")
        print_drag_table((url, delayed_url), options.sizes)
        print(f"{STUDENT_COUNT} students drag at once through the proxy, at 60 moves a second.\n")
        header = ["Points", "Updates/s per student", "p50, ms", "p95, ms", "503s", "Final fits received"]
        print_table(header, [measure_class(delayed_url, size) for size in options.class_sizes])


if __name__ == "__main__":
    main()
