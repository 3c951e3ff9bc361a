import hashlib
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pooch
import pytest

from dihydro.errors import InputError, UsageError
from dihydro.training.datasets import downloads
from dihydro.training.datasets.derived import MODOMICS_FILE
from dihydro.training.datasets.downloads import Source, fetch
from scripts import fetch_test_data

BODY = b">one\nACGUACGUA\n" * 500
FILE = "sample/windows.fa"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write(self.server.body[:2000])
        self.server.midway()
        self.wfile.write(self.server.body[2000:])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves FILE on the loopback address, to a cache in tmp_path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.body, server.requests, server.midway = 200, BODY, 0, lambda: None
        source = Source(f"http://127.0.0.1:{server.server_port}/a.fa", hashlib.sha256(BODY).hexdigest())
        monkeypatch.setattr(downloads, "SOURCES", {FILE: source})
        monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("DIHYDRO_DATA", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def files(folder):
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


def test_a_file_is_downloaded_once(server, tmp_path):
    assert fetch(FILE).read_bytes() == BODY
    assert fetch(FILE) == tmp_path / FILE
    assert server.requests == 1


def test_a_damaged_copy_is_downloaded_again(server):
    fetch(FILE).write_bytes(BODY[:100])
    assert fetch(FILE).read_bytes() == BODY


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [(200, BODY.lower(), "wrong checksum"), (200, BODY[:3000], "could not download"), (404, BODY, "404")],
    ids=["changed", "interrupted", "missing"],
)
def test_a_failed_download_leaves_nothing_and_can_be_repeated(server, tmp_path, status, body, message):
    server.status, server.body = status, body
    with pytest.raises(InputError, match=message):
        fetch(FILE)
    assert files(tmp_path) == []
    server.status, server.body = 200, BODY
    assert fetch(FILE).read_bytes() == BODY


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGKILL", -9)])
def test_the_command_stopped_in_mid_download_leaves_nothing(server, tmp_path, name, status):
    script = (
        "from dihydro.cli.main import main; from dihydro.training.datasets import downloads;"
        "from dihydro.training.datasets.downloads import Source;"
        f"downloads.SOURCES = {{{MODOMICS_FILE!r}: {downloads.SOURCES[FILE]!r}}};"
        f"downloads.pooch.os_cache = lambda _: {str(tmp_path)!r};"
        "raise SystemExit(main(['data', 'fetch']))"
    )
    process = subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True)
    server.midway = lambda: (process.send_signal(getattr(signal, name)), process.wait())
    said = process.communicate(timeout=120)[1]
    assert (process.returncode, server.requests, files(tmp_path)) == (status, 1, [])
    assert "Traceback" not in said


def test_two_runs_at_once_both_get_the_whole_file(server, tmp_path):
    seen_midway = []
    both_running = threading.Barrier(2, lambda: seen_midway.append((tmp_path / FILE).exists()), timeout=20)
    server.midway = both_running.wait
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: fetch(FILE).read_bytes(), range(2))) == [BODY, BODY]
    assert seen_midway == [False]
    assert files(tmp_path) == [FILE]


def test_the_users_folder_is_checked_and_never_written(server, tmp_path, monkeypatch):
    monkeypatch.setenv("DIHYDRO_DATA", str(tmp_path / "mine"))
    with pytest.raises(InputError, match="is missing"):
        fetch(FILE)
    path = tmp_path / "mine" / FILE
    path.parent.mkdir(parents=True)
    path.write_bytes(b"edited")
    with pytest.raises(InputError, match="differs from the published file"):
        fetch(FILE)
    assert path.read_bytes() == b"edited"
    path.write_bytes(BODY)
    assert fetch(FILE) == path
    assert server.requests == 0


def test_an_unknown_file_is_refused():
    with pytest.raises(UsageError, match="choose from"):
        fetch("other.fa")


def test_sources_are_the_pinned_ones(shared):
    pinned = {tuple(line.split("\t")) for line in (shared / "sources.tsv").read_text().splitlines()}
    ours = {(file, source.sha256, source.url) for file, source in fetch_test_data.every_source().items()}
    assert ours == pinned - {("file", "sha256", "url")}
    for name in ("gtdb-trna/AAA.gz", "dus-proteins/DusA.aln", "genomes/prokaryotes/Buchnera_aphidicola.fa"):
        assert fetch(name).is_relative_to(shared)


def test_one_command_fetches_the_tests_data_and_resumes(server, tmp_path, monkeypatch, capsys):
    source, shared = downloads.SOURCES[FILE], tmp_path / "shared"
    monkeypatch.setattr(fetch_test_data, "every_source", lambda: {"data/a.fa": source, "reads/b.fa": source})
    monkeypatch.setenv("DIHYDRO_SHARED", str(shared))
    server.midway = lambda: setattr(server, "status", 503)  # the second request fails
    with pytest.raises(SystemExit, match="could not download"):
        fetch_test_data.main()
    assert files(shared) == ["data/a.fa"]  # without sources.tsv, so the tests still skip
    server.status, server.midway = 200, lambda: None
    fetch_test_data.main()
    assert sorted(files(shared)) == ["data/a.fa", "reads/b.fa", "sources.tsv"]
    assert (shared / "reads/b.fa").read_bytes() == BODY
    assert server.requests == 3
