"""Node.js, for the modules in static/ that need no DOM."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from marginlab.core.json import serialise_json
from marginlab.services.manifest import build_manifest

DIRECTORY = Path(__file__).parent


def build_node_command(directory):
    """Return the command that runs Node.js with the page's globals, whose files are written to `directory`."""
    manifest_path, env_path = directory / "manifest.json", directory / "node.env"
    manifest_path.write_bytes(serialise_json(build_manifest()))
    env_path.write_text(f"MARGINLAB_TEST_MANIFEST='{manifest_path}'", encoding="utf-8")
    return ["node", f"--env-file={env_path}", "--import", (DIRECTORY / "environment.js").as_uri()]


@pytest.fixture(scope="session")
def node_command(tmp_path_factory):
    if not shutil.which("node"):
        pytest.skip("Node.js is not installed")
    return build_node_command(tmp_path_factory.mktemp("node"))


@pytest.fixture(scope="module")
def call_module(node_command):
    """A function that evaluates `(exports, argument) => …` on a module such as "core/link.js"."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*node_command, DIRECTORY / "bridge.js"], **pipes) as process:

        def call_module(module, function, argument=None):
            print(json.dumps([module, function, argument]), file=process.stdin, flush=True)
            response = json.loads(process.stdout.readline())
            assert "error" not in response, response["error"]
            return response.get("value")

        yield call_module
