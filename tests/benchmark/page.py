"""Time the page in Chromium: `python -m tests.benchmark.page`.

A drag is timed from a pointer event's own timestamp to the end of the first animation frame that shows its point,
and of the first that shows a boundary fitted to that position or a later one. The compositor's delay is not included.
A slice's slider is timed in the same way, from its input event to the first frame with that slice's boundary.
"""

import argparse
import time
from functools import partial

import numpy as np
from sklearn.datasets import make_classification

from tests.benchmark.chromium import run_chromium
from tests.benchmark.timing import print_table
from tests.browser.lab import (
    IDLE_BOARD,
    TO_PIXEL_SCRIPT,
    build_module_script,
    build_points,
    encode_fragment,
    generate_points,
)
from tests.servers import run_server

MODEL = {"kernel": "rbf", "svm": {"C": 1}}
MOVE_COUNT = 240
WARM_UP_MOVE_COUNT = 20
SLICE_SHAPE = (600, 30)

WATCH_LOADING = """
window.seen = {};
new MutationObserver(() => {
  if (document.querySelector("#board[data-tool]")) seen.usable ??= performance.now();
  if (document.querySelector("#legend > *")) seen.solved ??= performance.now();
  if (document.querySelector("#board[aria-busy=false]")) seen.drawn ??= performance.now();
}).observe(document, {subtree: true, childList: true, attributes: true, attributeFilter: ["data-tool", "aria-busy"]});
"""
READ_LOADING = """() => {
  const entries = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
  return {...seen, bytes: entries.reduce((sum, entry) => sum + entry.transferSize, 0)};
}"""
# `field` is the part of the state that the drag changes.
WATCH_DRAG = """(store, field) => {
  const board = document.getElementById("board");
  const moves = [];
  window.moves = moves;
  // The board's own listener has run by now, so the state holds this move.
  const record = ({timeStamp}) => {
    const value = store.getState()[field];
    if (value !== moves.at(-1)?.value) moves.push({timeStamp, value});
  };
  for (const type of field === "slice" ? ["input"] : ["pointerrawupdate", "pointermove"])
    addEventListener(type, record);
  const afterPaint = (kind, state) => {
    const shown = moves.slice(0, moves.findLastIndex((move) => move.value === state[field]) + 1);
    const {port1, port2} = new MessageChannel();
    port1.onmessage = () => shown.forEach((move) => (move[kind] ??= performance.now() - move.timeStamp));
    port2.postMessage(null);
  };
  new MutationObserver(() => afterPaint("point", store.getState()))
    .observe(board.querySelector(".lifted"), {attributeFilter: ["style"]});
  const pen = board.querySelector(".sketch").getContext("2d");
  const clear = pen.clearRect.bind(pen);
  pen.clearRect = (...box) => (afterPaint("boundary", store.getFit().result.state), clear(...box));
}"""


def measure_page_load(browser, url):
    with browser.open_tab(url, WATCH_LOADING):
        browser.wait_for_selector(IDLE_BOARD)
        metrics = browser.evaluate(READ_LOADING)
    return [*(round(metrics[milestone]) for milestone in ("usable", "solved", "drawn")), round(metrics["bytes"] / 1000)]


def time_drag(browser, field, origin, pixels):
    """Drag from `origin` through `pixels` at 60 moves a second. Return each move's delay to its point and boundary."""
    dispatch_mouse_event = partial(browser.send_command, "Input.dispatchMouseEvent", button="left", buttons=1)
    dispatch_mouse_event(type="mousePressed", x=origin[0], y=origin[1])
    browser.evaluate(build_module_script("core/store.js", WATCH_DRAG), field)
    start = time.perf_counter()
    # As with a real mouse, events are dispatched without waiting for the page.
    for move_index, (x, y) in enumerate(pixels):
        time.sleep(max(start + move_index / 60 - time.perf_counter(), 0))
        dispatch_mouse_event(type="mouseMoved", x=x, y=y)
    browser.wait_for_selector(IDLE_BOARD)
    return browser.evaluate("() => moves.map((move) => [move.point, move.boundary])")


def measure_drag(browser, url, size):
    """Drag one point of two moons round a circle at 60 moves a second, under the radial basis with C = 1."""
    points = build_points([(0.5, 1.8)], [0]) + generate_points("moons", size - 1, seed=size)
    with browser.open_tab(f"{url}/#{encode_fragment({'points': points, 'model': MODEL})}"):
        browser.wait_for_selector(IDLE_BOARD)
        # Simulate the user's delay before the drag starts.
        time.sleep(1)
        x, y = browser.evaluate(build_module_script("board/board.js", TO_PIXEL_SCRIPT), points[0]["x"])
        angles = np.linspace(0.1, 4 * np.pi, MOVE_COUNT)
        times = time_drag(
            browser, "points", (x, y), zip(x + 150 * np.sin(angles), y + 150 * (1 - np.cos(angles)), strict=True)
        )
    point, boundary = np.nanpercentile(np.array(times[WARM_UP_MOVE_COUNT:], float), [50, 95], axis=0).T
    return [f"{size:,}", f"{len(times)} of {MOVE_COUNT}", *(round(ms) for ms in (*point, *boundary))]


def measure_slider(browser, url, kernel):
    """Drag a slice's first slider to and fro, on standardised points of two classes with C = 1."""
    size, dimension = SLICE_SHAPE
    rows, classes = make_classification(size, dimension, n_informative=6, shuffle=False, random_state=0)
    state = {
        "dimension": dimension,
        "points": build_points(rows.round(2).tolist(), classes),
        "view": [[-6, 6], [-6, 6]],
        "slice": {"anchor": "sliders", "values": np.median(rows, axis=0).tolist()},
        "scale": "standard",
        "model": {"kernel": kernel, "kernels": {"rbf": {"lambda": 1 / dimension}}, "svm": {"C": 1, "hard": False}},
    }
    with browser.open_tab(f"{url}/#{encode_fragment(state)}"):
        browser.wait_for_selector(f"body:has({IDLE_BOARD}) #slice-sliders")
        time.sleep(1)
        box = browser.evaluate("() => document.querySelector('#slice [type=range]').getBoundingClientRect().toJSON()")
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        offsets = 2 * np.abs((np.arange(MOVE_COUNT) + 20) % 80 - 40) - 40
        times = time_drag(browser, "slice", (x, y), [(x + int(offset), y) for offset in offsets])
    boundary = np.nanpercentile(np.array(times[WARM_UP_MOVE_COUNT:], float)[:, 1], [50, 95])
    return [f"{size} × {dimension}, {kernel}", f"{len(times)} of {MOVE_COUNT}", *(round(ms) for ms in boundary)]


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 200, 2000, 10_000])
    sizes = parser.parse_args(arguments).sizes
    with run_server() as (url, _), run_chromium() as browser:
        # Let the browser finish starting.
        time.sleep(2)
        header = ["Visit", "Interactive, ms", "Shows the boundary, ms", "Plotly drawn, ms", "Transferred, kB"]
        print_table(header, [[name, *measure_page_load(browser, url)] for name in ("First", "Second")])
        header = ["Points", "Moves handled", "Point p50, ms", "Point p95, ms", "Boundary p50, ms", "Boundary p95, ms"]
        print_table(header, [measure_drag(browser, url, size) for size in sizes])
        header = ["Slice", "Moves handled", "Boundary p50, ms", "Boundary p95, ms"]
        print_table(header, [measure_slider(browser, url, kernel) for kernel in ("linear", "polynomial", "rbf")])


if __name__ == "__main__":
    main()
