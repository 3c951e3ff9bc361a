import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import dihydro
from dihydro.kernels import map_in_order

PROGRAM = """
from dihydro.kernels import cache_is_writable, kernel

@kernel
def double(x):
    return 2 * x

print(double(21), cache_is_writable())
"""


def run(program, cache):
    env = os.environ | dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(cache))
    done = subprocess.run([sys.executable, program], env=env, check=True, capture_output=True, text=True)
    return done.stdout.split()


def test_kernels_are_kept_on_disk(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    assert run(tmp_path / "program.py", tmp_path / "cache") == ["42", "True"]
    assert list((tmp_path / "cache").rglob("*.nbc"))


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "__pycache__").touch()  # a file in a folder's place stops even root
    assert run(tmp_path / "program.py", tmp_path / "__pycache__" / "cache") == ["42", "False"]


@pytest.mark.parametrize(
    "imported",
    ["from dihydro.step import (\n    scaled,\n)", "from dihydro import step; scaled = step.scaled"],
)
def test_a_kernel_is_compiled_anew_only_when_something_that_it_imports_changes(tmp_path, imported):
    package = tmp_path / "dihydro"
    package.mkdir()
    for name in ("kernels.py", "errors.py"):
        shutil.copy(Path(dihydro.__file__).with_name(name), package)
    (package / "__init__.py").touch()
    (package / "step.py").write_text(
        "from dihydro.factor import FACTOR\nfrom dihydro.kernels import inlined\n"
        "scaled = inlined(lambda x: FACTOR * x)"
    )
    program = tmp_path / "program.py"
    program.write_text(
        f"from dihydro.kernels import kernel\n{imported}\n"
        "scale = kernel(lambda x: scaled(x))\nprint(scale(21), len(scale.stats.cache_hits))"
    )
    for factor, result_and_hits in [(2, ["42", "0"]), (2, ["42", "1"]), (10, ["210", "0"])]:
        (package / "factor.py").write_text(f"FACTOR = {factor}")
        assert run(program, tmp_path / "cache") == result_and_hits


def test_light_items_stay_in_this_thread_and_in_order():
    done = list(map_in_order(lambda i: (i, threading.get_ident()), range(30), 3, lambda i: i % 4 == 0))
    assert [i for i, _ in done] == list(range(30))
    assert [i for i, thread in done if thread == threading.get_ident()] == list(range(0, 30, 4))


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
