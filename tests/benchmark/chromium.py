"""Chromium driven over its bare DevTools pipe (POSIX only).

Playwright reports every request to its driver, which on a small machine doubles the time of the drag under test.
"""

import itertools
import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

FLAGS = ["--headless", "--no-sandbox", "--no-first-run", "--disable-background-networking", "--disable-dev-shm-usage"]


class Chromium:
    """One tab at a time."""

    def __init__(self, process):
        self.process = process
        self.message_ids = itertools.count(1)
        self.session = {}
        self.read_buffer = b""

    def send_command(self, method, **params):
        """Send a command without waiting for its result."""
        message_id = next(self.message_ids)
        self.process.stdin.write(
            json.dumps({"id": message_id, "method": method, "params": params} | self.session).encode() + b"\0"
        )
        return message_id

    def call_method(self, method, **params):
        message_id = self.send_command(method, **params)
        while True:
            while b"\0" not in self.read_buffer:
                chunk = self.process.stdout.read(65536)
                assert chunk, "Chromium has quit"
                self.read_buffer += chunk
            text, self.read_buffer = self.read_buffer.split(b"\0", 1)
            if (response := json.loads(text)).get("id") == message_id:
                assert "result" in response, response
                return response["result"]

    def evaluate(self, function, argument=None):
        expression = f"({function})({json.dumps(argument)})"
        response = self.call_method("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in response, response
        return response["result"].get("value")

    def wait_for_selector(self, selector, timeout_seconds=60):
        deadline = time.monotonic() + timeout_seconds
        while not self.evaluate("(selector) => !!document.querySelector(selector)", selector):
            assert time.monotonic() < deadline, f"no element matched {selector} within {timeout_seconds} s"
            time.sleep(0.1)

    @contextmanager
    def open_tab(self, url, init_script=""):
        target = self.call_method("Target.createTarget", url="about:blank")
        self.session = self.call_method("Target.attachToTarget", flatten=True, **target)
        self.call_method(
            "Emulation.setDeviceMetricsOverride", width=1366, height=768, deviceScaleFactor=1, mobile=False
        )
        self.call_method("Page.enable")
        self.call_method("Page.addScriptToEvaluateOnNewDocument", source=init_script)
        self.call_method("Page.navigate", url=url)
        yield
        self.session = {}
        self.call_method("Target.closeTarget", **target)


@contextmanager
def run_chromium():
    with sync_playwright() as playwright:
        program = os.environ.get("MARGINLAB_CHROMIUM") or playwright.chromium.executable_path
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        arguments = [program, *FLAGS, "--remote-debugging-pipe", f"--user-data-dir={profile}", "about:blank"]
        # Chromium reads commands from descriptor 3 and writes responses to 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *arguments]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
            try:
                yield Chromium(process)
            finally:
                process.terminate()
