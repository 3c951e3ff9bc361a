import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from dihydro.errors import UsageError
from dihydro.formats.output.files import atomic_file, check_output

pytestmark = pytest.mark.skipif(os.name != "posix", reason="links, pipes and modes are POSIX's")


@pytest.fixture(params=["nameless draft", "named draft"])
def either_draft(request, monkeypatch):
    if request.param == "named draft":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)


def write(path, data=b"new", inputs=()):
    with atomic_file(path, inputs) as file:
        file.write(data)


def test_whole_or_not_at_all(saved, either_draft):
    path = saved("old")
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])
    with atomic_file(path) as file:
        file.write(b"new")
        file.flush()
        assert path.read_text() == "old"
    assert (path.read_text(), list(path.parent.iterdir())) == ("new", [path])


def test_of_two_writers_at_once_the_later_wins_whole(tmp_path, either_draft):
    with atomic_file(tmp_path / "x") as first:
        first.write(b"aaaa")
        write(tmp_path / "x", b"bb")
        first.write(b"aaaa")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a" * 8]


def test_permissions_are_the_ordinary_ones(saved, tmp_path, either_draft):
    write(tmp_path / "new")
    assert (tmp_path / "new").stat().st_mode == saved("", "ordinary").stat().st_mode
    (tmp_path / "new").chmod(0o640)
    write(tmp_path / "new")
    assert stat.S_IMODE((tmp_path / "new").stat().st_mode) == 0o640


def test_a_symbolic_link_is_written_through(saved, tmp_path):
    (tmp_path / "link").symlink_to(saved("old"))
    write(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "input.txt").read_text() == "new"


def test_an_input_is_never_replaced(saved, tmp_path, monkeypatch):
    source = saved("ACGU")
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    with source.open() as reading, source.open("a") as appending:
        monkeypatch.setattr(sys, "stdin", reading)
        monkeypatch.setattr(sys, "stdout", appending)
        for output in source, tmp_path / "soft", tmp_path / "hard", None:
            for given in source, str(tmp_path / "soft"), "-", reading:
                with pytest.raises(UsageError, match="also an input"):
                    write(output, inputs=[{"a": "U"}, "ACGU" * 2000, None, given])
    assert source.read_text() == "ACGU"


def test_pipes_and_devices_are_written_in_place(tmp_path, capfdbinary):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        write(pipe)
    assert (received.result(), pipe.is_fifo()) == (b"new", True)
    write("/dev/stdout", b"1")
    write("-", b"2")
    assert capfdbinary.readouterr().out == b"12"
    with (tmp_path / "log").open("ab", buffering=0) as log:
        log.write(b"old ")
        write(f"/dev/fd/{log.fileno()}")
    assert (tmp_path / "log").read_text() == "old new"


def test_an_impossible_output_is_refused_before_any_work(tmp_path):
    with pytest.raises(UsageError, match="is a folder"):
        check_output(tmp_path)
    with pytest.raises(UsageError, match="no such folder"):
        check_output(tmp_path / "missing" / "x.tsv")
