"""Measure the widget in JupyterLab: `python -m tests.notebook.benchmark`."""

import math
import os
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.browser.conftest import EXECUTABLE
from tests.notebook.jupyterlab import Notebook, run_jupyterlab

SETUP = """
import marginlab
from marginlab.data.generators import generate
from marginlab.learning.kernels import RadialBasis
from marginlab.learning.svm import SVM
"""
SHOW = 'marginlab.show(*generate("moons", {}, 0.15, 1), model=SVM(RadialBasis(2), C=10))'
POINT_COUNTS = (20, 200, 20, 200)
MOVE_COUNT = 150
# The time at which the board's first fit arrives. It runs in every iframe.
FIRST_FIT_SCRIPT = """addEventListener("DOMContentLoaded", async () => {
    if (!frameElement?.marginlabHost) return;
    const {watch} = await import("marginlab/core/store.js");
    watch(({fit}) => [fit.result], ({fit}) => fit.result && (window.firstFitTime ??= Date.now()));
})"""
# The time from each edit to the animation frame that draws its fit.
LATENCY_SCRIPT = """({watch}) => {
    const editTimes = new Map();
    window.latencies = [];
    watch(({state}) => [state.points], ({state}) => editTimes.set(state.points, performance.now()));
    watch(({fit}) => [fit.result], ({fit}) => {
        const start = editTimes.get(fit.result.state.points);
        requestAnimationFrame(() => latencies.push(performance.now() - start));
    });
}"""


def measure_board(notebook, cell_index, point_count):
    page = notebook.page
    start_ms = page.evaluate("Date.now()")
    notebook.run_cell(cell_index, SHOW.format(point_count))
    board = notebook.get_board(cell_index)
    first_fit_ms = board.frame.evaluate("firstFitTime") - start_ms
    support_index = board.get_fit_response()["machines"][0]["support"][0]
    x, y = board.get_pixel(*board.get_state()["points"][support_index]["x"])
    board.call_module("core/store.js", LATENCY_SCRIPT)
    page.mouse.move(x, y)
    page.mouse.down()
    for step in range(MOVE_COUNT):
        page.mouse.move(x + 30 * math.sin(step / 8), y + 30 * (1 - math.cos(step / 8)))
    page.mouse.up()
    latencies = board.wait_until_idle().frame.evaluate("latencies.slice(1)")
    median, p95 = np.percentile(latencies, [50, 95])
    print(
        f"board {cell_index}, {point_count} points: first boundary {first_fit_ms} ms; drag median {median:.0f} ms, "
        f"p95 {p95:.0f} ms, {len(latencies)} fits for {MOVE_COUNT} moves; load {os.getloadavg()[0]:.1f}"
    )


def main():
    with (
        tempfile.TemporaryDirectory() as directory,
        run_jupyterlab(Path(directory), [""] * (1 + len(POINT_COUNTS))) as url,
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(**EXECUTABLE).new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(90_000)
        page.add_init_script(FIRST_FIT_SCRIPT)
        notebook = Notebook(page, url)
        page.goto(url)
        notebook.wait_for_kernel()
        notebook.run_cell(0, SETUP)
        for cell_index, point_count in enumerate(POINT_COUNTS, start=1):
            measure_board(notebook, cell_index, point_count)


if __name__ == "__main__":
    main()
