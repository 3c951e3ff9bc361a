import os
import subprocess
import sys

import pytest

SCRIPT = """
import signal
from dihydro.training.parallel import run_all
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
