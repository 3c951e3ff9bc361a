import os
import subprocess
import sys

import pytest

SCRIPT = """
import signal
from dihydro.training.evaluation.parallel import run_all
asked = [(signal.SIG_BLOCK, [])] * 4
masks = [*run_all(signal.pthread_sigmask, asked, 2), signal.pthread_sigmask(*asked[0])]
print([signal.SIGINT in mask for mask in masks])
"""


@pytest.mark.skipif(os.name != "posix", reason="needs signal masks")
def test_only_the_parent_sees_ctrl_c():
    """In a new process, since the first workers start differently from later ones."""
    assert (
        subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
        == "[True, True, True, True, False]\n"
    )


@pytest.mark.skipif(os.name != "posix", reason="needs kill -9")
def test_workers_end_with_a_killed_parent():
    script = """
import os, time
from dihydro.training.evaluation.parallel import run_all
results = run_all(time.sleep, [(0,), (100,), (100,)], 2)
next(results)
os.kill(os.getpid(), 9)
"""
    # The pipes close, and so this returns, only when every worker has gone.
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60).returncode == -9


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_full_temporary_folder_is_named():
    script = """
import resource, numpy
from dihydro.training.evaluation.parallel import run_all
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
list(run_all(len, [(numpy.zeros(10**6),)] * 2, 2))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert "TrainingError: the workers' data could not be written" in result.stderr
