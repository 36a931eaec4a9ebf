"""Run every benchmark, or those named: python -m tests.benchmark [fit page …]"""

import subprocess
import sys

NAMES = (
    "fit",
    "features",
    "models",
    "formulas",
    "corners",
    "learners",
    "search",
    "solution",
    "transfer",
    "page",
    "network",
    "load",
    "rooms",
)

for name in sys.argv[1:] or NAMES:
    print(f"## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.benchmark.{name}"], check=True)
