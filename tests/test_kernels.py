import os
import subprocess
import sys
import time

from dihydro.kernels import map_in_order

PROGRAM = """
from dihydro.kernels import kernel
import sys

@kernel
def double(x):
    return 2 * x

print(double(21), "numba.np.linalg" in sys.modules)
"""


def test_kernels_are_cached_and_a_damaged_cache_is_mended(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def run():
        command = [sys.executable, tmp_path / "program.py"]
        return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout.split()

    assert [run(), run()] == [["42", "True"], ["42", "False"]]  # only compiling loads the compiler
    for path in (tmp_path / "cache").rglob("*.nb?"):
        path.write_bytes(b"garbage\n" * 50)
    assert [run(), run()] == [["42", "True"], ["42", "False"]]


def test_threads_keep_the_order_and_read_only_a_little_ahead():
    read = []

    def items():
        for i in range(50):
            read.append(i)
            yield i

    def work(i):
        time.sleep(0.002 * (i % 3 == 0))
        return i * i

    for i, result in enumerate(map_in_order(work, items(), 3)):
        assert result == i * i
        assert len(read) <= i + 4
