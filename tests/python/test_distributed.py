import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest


def test_ranks_agree_with_one_process() -> None:
    if not importlib.util.find_spec("mpi4py"):
        pytest.skip("could not import 'mpi4py'")
    here = Path(__file__).parent
    command = [str(here.parent / "distributed/mpirun.sh"), "3", sys.executable, str(here / "ranks.py")]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, env=os.environ, check=False)
    assert (done.returncode, done.stdout.count("right on rank")) == (0, 3), done.stdout + done.stderr
