"""The installed command works outside the checkout."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.deployment.workloads import build_noise_problem, send_request
from tests.servers import OPENER, run_server

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]
OFFLINE = ["--offline", "--no-cache", "--no-build-isolation", "--python", sys.executable]
WIDGET_SCRIPT = """
import gzip, json, marginlab
from marginlab.notebook.bundle import build_page_bundle

board = marginlab.show([0, 1], ["a", "b"])
print(json.loads(gzip.decompress(build_page_bundle()))["html"][-9:], board._esm[-9:], board.classifier.predict([[1]]))
"""


def build_wheel(directory):
    subprocess.run([*UV, "build", *OFFLINE, "--wheel", "--out-dir", directory, ROOT], check=True)
    return next(directory.glob("*.whl"))


def create_git_repository(directory):
    """Create a repository of the working tree's files in `directory`, and return its URL."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    for name in ("app", "static", "templates", "pyproject.toml", "README.md", ".gitignore"):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, directory / name)
    git = [
        "git",
        "-C",
        directory,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        "-c",
        "commit.gpgsign=false",
    ]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        subprocess.run([*git, *step], check=True)
    return f"git+{directory.as_uri()}"


def fetch_content(url):
    with OPENER.open(url) as response:
        return response.read()


@pytest.mark.parametrize("build_source", [build_wheel, create_git_repository])
def test_the_installed_package_serves_its_own_page_lessons_heavy_fits_and_widget(build_source, tmp_path, monkeypatch):
    (build_directory := tmp_path / "made").mkdir()
    site_directory = tmp_path / "site"
    subprocess.run(
        [*UV, "pip", "install", *OFFLINE, "--no-deps", "--target", site_directory, build_source(build_directory)],
        check=True,
    )
    # Markers distinguish the installed files from the checkout's, which are also importable.
    (site_directory / "marginlab/static/mark.txt").write_text("installed")
    for name in ("templates/index.html", "static/notebook/widget.js"):
        with (site_directory / "marginlab" / name).open("a") as file:
            file.write("installed")
    monkeypatch.setenv("PYTHONPATH", str(site_directory))
    command = shutil.which("marginlab", path=os.pathsep.join(str(site_directory / name) for name in ("bin", "Scripts")))

    with run_server([command], {"cwd": tmp_path}) as (url, _):
        page = fetch_content(f"{url}/").decode()
        assert page.endswith("installed")
        static = re.search(r'"(static/\w+/)', page)[1]
        assert fetch_content(f"{url}/{static}mark.txt") == b"installed"
        for path in filter(Path.is_file, (ROOT / "static").rglob("*")):
            assert fetch_content(f"{url}/{static}{path.relative_to(ROOT / 'static').as_posix()}")
        assert b"plotly" in fetch_content(url + "/" + re.search(r'plotly/[^"]+', page)[0])[:200]
        assert b"/api/fit" in fetch_content(f"{url}/docs")
        lessons = json.loads(fetch_content(f"{url}/api/lessons"))["lessons"]
        assert len(lessons) == len(list((ROOT / "app/marginlab/teaching/lessons").glob("*.toml"))) > 0
        assert json.loads(send_request(url, build_noise_problem(1500, 2, {"type": "linear"}, C=1))[1])["status"] == "ok"
    output = subprocess.check_output([sys.executable, "-c", WIDGET_SCRIPT], cwd=tmp_path, text=True)
    assert output.strip() == "installed installed ['b']"


def test_every_dependency_is_pinned():
    def parse_package_names(lines):
        return {re.match(r"[\w.-]+", line)[0].lower().replace("_", "-") for line in lines}

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    pins = [pin.partition(" ; ")[0] for pin in pins]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", pin) for pin in pins)
    requirements = itertools.chain(project["dependencies"], *project["optional-dependencies"].values())
    assert parse_package_names(requirements) - {project["name"]} <= parse_package_names(pins)


def test_every_dependency_is_imported_or_loaded_by_uvicorn_or_sqlalchemy():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    modules = {re.match(r"[\w-]+", line)[0].replace("-", "_") for line in project["dependencies"]}
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "app").rglob("*.py"))
    imported_modules = set(re.findall(r"^ *(?:from|import) (\w+)", source, re.MULTILINE))
    assert modules - imported_modules == {"httptools", "psycopg", "uvloop"}


def test_the_project_files_name_one_python_version():
    version = (ROOT / ".python-version").read_text().strip()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["requires-python"].startswith(f">={version},")
    assert f"BASE=python:{version}-" in (ROOT / "Dockerfile").read_text()
    assert f"--python {version} " in (ROOT / "README.md").read_text(encoding="utf-8")


def test_run_py_names_the_remedy_instead_of_compiling_a_dependency(tmp_path):
    """The project's only dependency is in a local index, as a source archive whose build would leave a file."""
    for name in ("run.py", ".python-version"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "constraints.txt").touch()
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "project"\nversion = "1"\ndependencies = ["native"]')
    (source := tmp_path / "native-1").mkdir()
    (source / "setup.py").write_text(f"open({str(tmp_path / 'compiled')!r}, 'w')")
    shutil.make_archive(tmp_path / "index/native-1", "gztar", tmp_path, source.name)
    search_path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    environment = os.environ | {"PATH": search_path, "UV_OFFLINE": "1", "UV_FIND_LINKS": str(tmp_path / "index")}

    result = subprocess.run([sys.executable, tmp_path / "run.py"], env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "native" in result.stderr
    assert "Use the Docker image" in result.stderr
    assert not (tmp_path / "compiled").exists()
