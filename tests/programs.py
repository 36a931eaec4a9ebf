"""Locate or install the external programs that the tests drive: browsers, drivers, servers and npm packages."""

import ctypes.util
import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
TOOLS_DIRECTORY = ROOT / ".tools"

CHROMIUM_CANDIDATES = [
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"),
    *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in ("Chromium", "Google Chrome", "Microsoft Edge")),
    *(
        os.path.expandvars(rf"%{directory}%\{program}")
        for program in (r"Google\Chrome\Application\chrome.exe", r"Microsoft\Edge\Application\msedge.exe")
        for directory in ("ProgramFiles", "ProgramFiles(x86)", "LocalAppData")
    ),
]


def find_program(*candidates):
    """Return the path of the first candidate that is an executable, or an empty string."""
    return next(filter(None, map(shutil.which, candidates)), "")


def try_command(*command, directory=ROOT):
    """Run `command` without output, and return whether it succeeded."""
    return subprocess.run(command, cwd=directory, capture_output=True).returncode == 0


@cache
def update_apt():
    """Update apt's package lists if this process is root, and return whether that succeeded."""
    return bool(find_program("apt-get")) and os.geteuid() == 0 and try_command("apt-get", "update")


def install_apt_packages(*packages):
    """Install `packages` if apt is usable and has them all, and return whether it did."""
    if not (update_apt() and try_command("apt-get", "install", "--simulate", *packages)):
        return False
    print(f"Installing {', '.join(packages)} with apt…", file=sys.stderr, flush=True)
    command = ["apt-get", "install", "-qq", "--no-install-recommends", *packages]
    subprocess.run(
        command, check=True, stdout=subprocess.DEVNULL, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    )
    return True


def install_chromium():
    """Return the path of Chromium, or an empty string for Playwright's own build."""
    # Playwright's driver needs a library that a minimal Debian lacks.
    if sys.platform == "linux" and not ctypes.util.find_library("atomic"):
        install_apt_packages("libatomic1")
    # The headless shell opens a page with a third less processor time than the full browser.
    if not find_program("chromium-headless-shell"):
        install_apt_packages("chromium-headless-shell")
    if path := find_program("chromium-headless-shell", *CHROMIUM_CANDIDATES):
        return path
    options = ["--only-shell", *["--with-deps"] * update_apt()]
    subprocess.run([sys.executable, "-m", "playwright", "install", *options, "chromium"], check=True)
    return ""


def install_firefox():
    candidates = ["firefox-esr", "firefox"]
    if not find_program(*candidates):
        install_apt_packages("firefox-esr")
    return find_program(*candidates)


def install_geckodriver():
    """Debian has no geckodriver, so it comes from conda-forge."""
    prefix = TOOLS_DIRECTORY / "geckodriver"
    candidates = ["geckodriver", prefix / "bin/geckodriver"]
    if not find_program(*candidates) and (installer := find_program("micromamba", "mamba", "conda")):
        print("Installing geckodriver in .tools…", file=sys.stderr, flush=True)
        subprocess.run([installer, "create", "-qy", "-p", prefix, "-c", "conda-forge", "geckodriver"], check=True)
    return find_program(*candidates)


def install_webkit_driver():
    if not (find_program("WebKitWebDriver") and find_program("Xvfb")):
        install_apt_packages("webkit2gtk-driver", "xvfb")
    return find_program("WebKitWebDriver")


def install_nginx():
    """The package is only unpacked: installing it would start a public server."""
    directory = TOOLS_DIRECTORY / "nginx"
    candidates = ["nginx", "/usr/sbin/nginx", directory / "usr/sbin/nginx"]
    if not find_program(*candidates) and find_program("apt-get"):
        update_apt()
        directory.mkdir(parents=True, exist_ok=True)
        try_command("apt-get", "download", "nginx", directory=directory)
        for package in directory.glob("*.deb"):
            subprocess.run(["dpkg", "--extract", package, directory], check=True)
    return find_program(*candidates)


def find_postgres():
    """Debian keeps the server out of the PATH, in a directory per version."""
    return find_program(*sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"), reverse=True), "postgres")


def install_postgres():
    """The tests create their own cluster, so the package is told not to create and start one."""
    if not find_postgres() and update_apt():
        override = Path("/etc/postgresql-common/createcluster.d/marginlab.conf")
        override.parent.mkdir(parents=True, exist_ok=True)
        override.write_text("create_main_cluster = false\n")
        try:
            install_apt_packages("postgresql")
        finally:
            override.unlink()
    return find_postgres()


def install_npm_packages():
    """Install the packages in .ci/package.json, unless their pinned versions are installed."""
    directory = ROOT / ".ci"
    pins = json.loads((directory / "package.json").read_bytes())["devDependencies"]
    manifests = {name: directory / "node_modules" / name / "package.json" for name in pins}
    installed = {name: json.loads(path.read_bytes())["version"] for name, path in manifests.items() if path.exists()}
    if installed != pins and (npm := find_program("npm")):
        subprocess.run([npm, "install", "--no-audit", "--no-fund"], cwd=directory)


def install_programs():
    """Return the environment variables that name each program. A variable that is already set is kept."""
    install_npm_packages()
    installers = {
        "MARGINLAB_CHROMIUM": install_chromium,
        "MARGINLAB_FIREFOX": install_firefox,
        "MARGINLAB_GECKODRIVER": install_geckodriver,
        "MARGINLAB_WEBKIT_DRIVER": install_webkit_driver,
        "MARGINLAB_NGINX": install_nginx,
        "MARGINLAB_POSTGRES": install_postgres,
    }
    return {name: os.environ.get(name) or install() for name, install in installers.items()}
