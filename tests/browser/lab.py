"""Driving the page as a user would."""

import base64
import itertools
import json
import re
import time
import zlib
from pathlib import Path

import pytest

from marginlab.data.generators import generate

AXE_PATH = Path(__file__).parents[2] / ".ci/node_modules/axe-core/axe.min.js"
IDLE_BOARD = "#board[aria-busy=false]"
PENDING_VIEW = "#panel .stack[aria-busy=true]"
TO_PIXEL_SCRIPT = """({getFrameForBox}, position) => {
    const board = document.getElementById("board");
    const {left, top} = board.getBoundingClientRect();
    const [x, y] = getFrameForBox({width: board.clientWidth, height: board.clientHeight}).toPixel(position);
    return [left + x, top + y];
}"""


def build_module_script(module, function):
    """Return a script that runs `(exports, argument) => …` on one of the page's modules."""
    url = f"new URL('{module}', document.querySelector('script[type=module]').src)"
    return f"async (argument) => ({function})(await import({url}), argument)"


def build_points(rows, classes, test=False):
    """Return the state's `points` for rows of coordinates and their class ids."""
    return [{"x": list(row), "class": int(id_), "test": test} for row, id_ in zip(rows, classes, strict=True)]


XOR = build_points([(0, 1), (1, 0), (0, 0), (1, 1)], [0, 0, 1, 1])
XOR_ALPHA = ["2.667", "2.667", "3.333", "2"]


def generate_points(shape, size, noise=0.15, seed=1, test=False):
    """Return the state's `points` for an example data set."""
    rows, labels = generate(shape, size, noise, seed)
    return build_points(rows.tolist(), [ord(label) - ord("A") for label in labels], test)


def encode_fragment(state):
    compressed = zlib.compress(json.dumps({"version": 1} | state).encode())
    return "v1=" + base64.urlsafe_b64encode(compressed).decode().rstrip("=")


class Lab:
    def __init__(self, page, url):
        self.page = page
        self.url = url
        self._errors = []
        self._allowed = []
        allowed_prefixes = (re.match(r"\w+://[^/]+", url)[0] + "/", "data:", "blob:")
        page.on("console", lambda message: message.type == "error" and self._errors.append(message.text))
        page.on("pageerror", lambda error: self._errors.append(error.stack or str(error)))
        page.on("request", lambda request: request.url.startswith(allowed_prefixes) or self._errors.append(request.url))

    def allow_console_error(self, text):
        """Let console errors that contain this text pass, such as "422" for an expected error response."""
        self._allowed.append(text)

    def list_unexpected_errors(self):
        return [error for error in self._errors if not any(text in error for text in self._allowed)]

    def call_module(self, module, function, argument=None):
        """Run `(exports, argument) => …` on one of the page's modules, such as "core/store.js"."""
        return self.page.evaluate(build_module_script(module, function), argument)

    def get_state(self):
        return self.call_module("core/store.js", "(store) => store.getState()")

    def get_session(self):
        return self.call_module("core/store.js", "(store) => store.getSession()")

    def get_fit_response(self):
        """Return the current response of /api/fit."""
        return self.wait_until_idle().call_module("core/store.js", "(store) => store.getFit().result?.response")

    def update_state(self, **patch):
        self.call_module("core/store.js", "(store, patch) => store.updateState(patch)", patch)
        return self.wait_until_idle()

    def wait_until_idle(self):
        """Wait until the board shows the fit of what is on it."""
        self.page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.page.wait_for_selector(IDLE_BOARD, state="attached")
        return self

    def wait_until(self, condition, timeout_seconds=20):
        """Wait for a Python condition. The page's security policy rules out `wait_for_function`."""
        deadline = time.monotonic() + timeout_seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, f"condition was still false after {timeout_seconds} s"
            self.page.wait_for_timeout(25)
        return value

    def get_pixel(self, *position):
        """Return the viewport pixel of the board coordinates `position`."""
        self.page.locator("#board").scroll_into_view_if_needed()
        return self.call_module("board/board.js", TO_PIXEL_SCRIPT, position)

    def click(self, *position):
        self.page.mouse.click(*self.get_pixel(*position))
        return self.wait_until_idle()

    def tap(self, *position):
        self.page.touchscreen.tap(*self.get_pixel(*position))
        return self.wait_until_idle()

    def drag(self, start, end):
        self.page.mouse.move(*self.get_pixel(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.get_pixel(*end), steps=8)
        self.page.mouse.up()
        return self.wait_until_idle()

    def touch(self, *frames):
        """Put fingers down, move them and lift them. Each frame is a list of pixels, one per finger."""
        devtools = self.page.context.new_cdp_session(self.page)
        for previous, pixels in itertools.pairwise([[], *frames, []]):
            kind = "touchStart" if len(pixels) > len(previous) else "touchMove" if pixels else "touchEnd"
            touches = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(pixels)]
            devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
        return self.wait_until_idle()

    def get_coordinates(self):
        return [point["x"] for point in self.get_state()["points"]]

    def locate_column(self, name):
        """Locate the point table's cells for "y", "g", "alpha" or "slack"."""
        return self.page.locator(f"#points [data-column={name}]")

    def locate_metric(self, name):
        """Locate a metric of the readout, such as "margin", "support", "training" or "test"."""
        return self.page.locator(f"[data-figure={name}] b")

    def type_text(self, label, text):
        """Type into the text field with this accessible name."""
        field = self.page.get_by_role("textbox", name=label, exact=True)
        field.fill(text)
        field.press("Enter")
        self.wait_until_idle()
        return field

    def toggle_section(self, name):
        """Expand or collapse a section under "More options", such as "test"."""
        if not self.page.locator("#fold-more[open]").count():
            self.page.click("#fold-more > summary")
        self.page.click(f"#fold-{name} > summary")

    def open_panel(self, name):
        """Open a panel from its menu, and return its body."""
        self.page.locator(f".menu:has([data-opens={name}]) summary").click()
        self.page.locator(f"[data-opens={name}]").click()
        body = self.page.locator(f"[data-panel={name}][data-mounted]")
        body.wait_for(state="attached")
        self.wait_until_idle()
        return body

    def list_accessibility_violations(self):
        """Return axe's serious and critical findings on the page as it is."""
        if not AXE_PATH.exists():
            pytest.skip("axe is installed by `npm --prefix .ci install`")
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE_PATH.read_text(encoding="utf-8") + "; null")
        # Values fade while their fit is stale, which axe would report as low contrast.
        if self.page.locator("#board").count():
            self.wait_until_idle().page.wait_for_selector(PENDING_VIEW, state="detached")
        violations = self.page.evaluate("() => axe.run({resultTypes: ['violations']})")["violations"]
        return [
            (violation["id"], [node["html"][:200] for node in violation["nodes"]])
            for violation in violations
            if violation["impact"] in ("serious", "critical")
        ]
