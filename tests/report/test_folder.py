import errno
import os

import pytest

from dihydro.errors import UsageError
from dihydro.report.folder import MANIFEST, write_folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != MANIFEST}


def test_new_results_replace_old_ones_and_nothing_else(tmp_path):
    folder = tmp_path / "runs" / "first"
    write_folder(folder, {"a.tsv": b"1", "stale.svg": b"2", "edited.svg": b"3"})
    (folder / "notes.txt").write_bytes(b"mine")
    (folder / "edited.svg").write_bytes(b"retouched")
    write_folder(folder, {"a.tsv": b"4"})
    assert contents(folder) == {"a.tsv": b"4", "notes.txt": b"mine", "edited.svg": b"retouched"}
    assert [path.name for path in folder.parent.iterdir()] == ["first"]


def test_a_users_file_or_an_input_is_never_replaced(tmp_path):
    (tmp_path / "logo.png").write_bytes(b"mine")
    with pytest.raises(UsageError, match="not a result as dihydro left it"):
        write_folder(tmp_path, {"a.tsv": b"1", "logo.png": b"2"})
    with pytest.raises(UsageError, match="is not a folder"):
        write_folder(tmp_path / "logo.png" / "results", {"a.tsv": b"1"})
    write_folder(tmp_path, {"a.tsv": b"1"})
    with pytest.raises(UsageError, match="also an input"):
        write_folder(tmp_path, {"b.tsv": b"2"}, [tmp_path / "a.tsv"])
    assert contents(tmp_path) == {"logo.png": b"mine", "a.tsv": b"1"}


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_leaves_things_as_they_were(tmp_path, monkeypatch, failure):
    def fail(_):
        raise failure

    write_folder(tmp_path / "old", {"a.tsv": b"1"})
    monkeypatch.setattr(os, "fsync", fail)
    for name in ("old", "new"):
        with pytest.raises(type(failure)):
            write_folder(tmp_path / name, {"a.tsv": b"2"})
    assert [path.name for path in tmp_path.iterdir()] == ["old"]
    assert contents(tmp_path / "old") == {"a.tsv": b"1"}
