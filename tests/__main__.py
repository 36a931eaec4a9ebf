"""Install the programs that the tests need, then run pytest on every core. `python3 run.py test` calls this."""

import os
import sys

import pytest

from tests.programs import install_programs

if __name__ == "__main__":
    os.environ.update(install_programs())
    sys.exit(pytest.main(["--numprocesses=logical", "--maxprocesses=4", "--dist=worksteal", *sys.argv[1:]]))
