"""Install MarginLab in .venv, then serve it or test it. On Windows, type `py` for `python3`.

python3 run.py [marginlab options]
python3 run.py test [pytest options]

This script runs on Python 3.9 or later; uv finds or downloads the interpreter that .python-version names.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
CONSTRAINTS = ROOT / "constraints.txt"
UV_DIRECTORY = ROOT / ".tools/uv"

NO_UV = "uv could not be installed with pip. Install uv or pip (on Debian, python3-pip), then repeat the command."
NO_PYTHON = f"uv could not find or download Python {PYTHON_VERSION}. Install that version, then repeat the command."
NO_WHEEL = (
    f"A dependency named above has no wheel for Python {PYTHON_VERSION} on this platform, and MarginLab compiles "
    "nothing. Use the Docker image, or a platform listed in docs/deployment.md."
)
NO_DEPENDENCIES = "The dependencies could not be installed. The first run needs a connection to a package index."


def find_uv() -> str:
    """Return the path of uv, after installing it in UV_DIRECTORY if it is not on the PATH."""
    search_path = os.pathsep.join([*os.get_exec_path(), str(UV_DIRECTORY / "bin"), str(UV_DIRECTORY / "Scripts")])
    if not shutil.which("uv", path=search_path):
        print("Installing uv in .tools…", file=sys.stderr, flush=True)
        options = ["--quiet", "--only-binary=:all:", "--upgrade", f"--target={UV_DIRECTORY}", f"-c{CONSTRAINTS}"]
        environment = os.environ | {"PIP_ROOT_USER_ACTION": "ignore", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        subprocess.run([sys.executable, "-m", "pip", "install", *options, "uv"], env=environment)
    return shutil.which("uv", path=search_path) or sys.exit(NO_UV)


def is_environment_usable() -> bool:
    """Return whether VENV has an interpreter of PYTHON_VERSION."""
    if not PYTHON.exists():
        return False
    version = subprocess.run([PYTHON, "--version"], capture_output=True, text=True).stdout
    return version.startswith(f"Python {PYTHON_VERSION}.")


def install_project(requirement: str) -> None:
    """Install `requirement` in VENV from wheels only. Once it is installed, this needs no network."""
    uv = find_uv()
    create_command = [uv, "venv", "--quiet", "--clear", "--relocatable", "--python", PYTHON_VERSION, str(VENV)]
    if not is_environment_usable():
        print("Installing the dependencies in .venv…", file=sys.stderr, flush=True)
        if subprocess.run(create_command, cwd=ROOT).returncode:
            sys.exit(NO_PYTHON)
    # Without bytecode, the server and its first worker process would each compile scipy as they start.
    options = ["--quiet", f"--python={PYTHON}", "--only-binary=:all:", "--compile-bytecode", "-c", CONSTRAINTS.name]
    result = subprocess.run(
        [uv, "pip", "install", *options, "--editable", requirement], cwd=ROOT, stderr=subprocess.PIPE, encoding="utf-8"
    )
    if result.returncode:
        is_wheel_missing = re.search(r"no\s+(usable\s+)?wheels", result.stderr)
        sys.exit(f"{result.stderr}\n{NO_WHEEL if is_wheel_missing else NO_DEPENDENCIES}")


def exec_python(*arguments: str) -> None:
    """Replace this process with the interpreter in VENV, so that signals reach it."""
    if sys.platform == "win32":
        sys.exit(subprocess.call([PYTHON, *arguments]))
    os.execv(PYTHON, [str(PYTHON), *arguments])


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["test"]:
        install_project(".[test]")
        os.chdir(ROOT)
        exec_python("-m", "tests", *arguments[1:])
    else:
        install_project(".")
        exec_python("-P", "-m", "marginlab.web.command", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
