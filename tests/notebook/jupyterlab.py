"""Start a real JupyterLab, and drive a notebook in it."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import contextmanager, suppress

import nbformat

from tests.browser.lab import IDLE_BOARD, TO_PIXEL_SCRIPT, Lab
from tests.servers import OPENER, find_free_port, wait_until

NOTEBOOK_NAME = "boards.ipynb"
EXECUTE_SCRIPT = """async (code) => {
    const {kernel} = jupyterapp.shell.currentWidget.sessionContext.session;
    const {content} = await kernel.requestExecute({code: "", silent: true, user_expressions: {result: code}}).done;
    return content.user_expressions.result;
}"""
SELECT_CELL_SCRIPT = """([index, source]) => {
    const notebook = jupyterapp.shell.currentWidget.content;
    notebook.activeCellIndex = index;
    notebook.activeCell.model.sharedModel.setSource(source);
}"""


@contextmanager
def run_jupyterlab(directory, cells):
    """Yield the URL of a notebook of `cells`. The server keeps its files in `directory` and contacts no other host."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in cells])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, directory / NOTEBOOK_NAME)
    port, token = find_free_port(), secrets.token_hex()
    configuration = {
        "ServerApp": {"ip": "127.0.0.1", "port": port, "port_retries": 0, "allow_root": True, "log_level": "ERROR"},
        "IdentityProvider": {"token": token},
        "LanguageServerManager": {"autodetect": False},
        "LabApp": {
            "log_level": "ERROR",
            "open_browser": False,
            "expose_app_in_browser": True,
            "extension_manager": "readonly",
            "news_url": None,
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        },
    }
    (configuration_path := directory / "configuration.json").write_text(json.dumps(configuration))
    variables = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(directory / f".{name.lower()}") for name in variables}
    command = [sys.executable, "-m", "jupyterlab", f"--config={configuration_path}"]
    url = f"http://127.0.0.1:{port}"

    def is_ready():
        with suppress(OSError), OPENER.open(f"{url}/api", timeout=5):
            return True
        return False

    with subprocess.Popen(command, cwd=directory, env=environment) as process:
        try:
            wait_until(lambda: is_ready() or process.poll() is not None, timeout_seconds=90)
            assert process.poll() is None, "JupyterLab did not start"
            yield f"{url}/lab/tree/{NOTEBOOK_NAME}?token={token}"
        finally:
            process.terminate()


class Notebook(Lab):
    """The JupyterLab page. It records errors, and requests to another origin, as a Lab does."""

    def run_command(self, name, **arguments):
        script = "async ([name, args]) => void (await jupyterapp.commands.execute(name, args))"
        self.page.evaluate(script, [name, arguments])

    def run_cell(self, index, source):
        self.page.evaluate(SELECT_CELL_SCRIPT, [index, source])
        self.run_command("notebook:run-cell")

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def evaluate_python(self, expression):
        """Return the value of `expression` in the kernel. It must be serialisable as JSON."""
        result = self.page.evaluate(EXECUTE_SCRIPT, f"__import__('IPython').display.JSON([({expression})])")
        assert result["status"] == "ok", result
        return result["data"]["application/json"][0]

    def get_board(self, cell_index):
        """Return the board that a cell displays, once it shows its fit."""
        element = self.page.locator(".jp-Notebook .jp-Cell").nth(cell_index).locator("iframe")
        element.scroll_into_view_if_needed()
        return BoardFrame(self.page, element).wait_until_idle()


class BoardFrame:
    """One view of a widget."""

    def __init__(self, page, element):
        self.page, self.element = page, element
        self.frame = element.element_handle().content_frame()

    def call_module(self, module, function, argument=None):
        script = f"async (argument) => ({function})(await import('marginlab/{module}'), argument)"
        return self.frame.evaluate(script, argument)

    def get_state(self):
        return self.call_module("core/store.js", "(store) => store.getState()")

    def get_fit_response(self):
        return self.wait_until_idle().call_module("core/store.js", "(store) => store.getFit().result.response")

    def wait_until_idle(self):
        self.frame.wait_for_selector(IDLE_BOARD, state="attached")
        self.frame.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.frame.wait_for_selector(IDLE_BOARD, state="attached")
        return self

    def get_pixel(self, *position):
        self.element.scroll_into_view_if_needed()
        x, y = self.call_module("board/board.js", TO_PIXEL_SCRIPT, position)
        box = self.element.bounding_box()
        return box["x"] + x, box["y"] + y

    click, drag = Lab.click, Lab.drag
