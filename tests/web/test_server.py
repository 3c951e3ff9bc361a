import json
import re
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

import dihydro
from dihydro.cli.main import main
from dihydro.web import jobs
from dihydro.web.limits import MAX_BYTES
from dihydro.web.page import EXAMPLE

open_url = build_opener(ProxyHandler({})).open


def test_the_command_serves_this_computer_only():
    command = [sys.executable, "-m", "dihydro", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(filter(None, (re.search(r"http://\S+", line) for line in server.stderr)))[0]
            assert urlsplit(address).hostname == "127.0.0.1"
            with open_url(address, timeout=60) as answer:
                assert b"Predict" in answer.read()
        finally:
            server.terminate()
        assert server.communicate(timeout=20)[1] == ""


def test_eight_clients_each_get_their_own_answer(url):
    records = [f">{record}" for record in EXAMPLE.read_text().split(">")[1:]]
    asked = [(record, model) for record in records for model in ("default", "irnad-xgboost", "dhu-pred")]

    def ask(job):
        with open_url(f"{url}api/predict?all&model={job[1]}", job[0].encode(), timeout=60) as answer:
            return json.load(answer)["sites"]

    expected = [dihydro.predict(record, model=model, all_sites=True).to_dicts() for record, model in asked]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, asked * 3)) == expected * 3


def test_work_stops_when_its_client_leaves(url, slow, monkeypatch):
    stopped = threading.Event()
    while_wanted = jobs.Job.while_wanted

    def watched(job, steps):
        try:
            yield from while_wanted(job, steps)
        except jobs.Abandoned:
            stopped.set()
            raise

    monkeypatch.setattr(jobs.Job, "while_wanted", watched)
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("POST", "/api/predict", b">slow\n" + b"ACGU" * 10**6)  # eight batches
        assert slow.begun.wait(60)
    open_url(url, timeout=60).close()  # by this answer, the server has seen the other connection close
    slow.release.set()
    assert stopped.wait(60)
    assert slow.searched == 1


def test_a_client_that_sends_too_much_reads_the_refusal(url):
    with pytest.raises(HTTPError) as refusal:
        open_url(f"{url}api/predict", b"A" * 2 * MAX_BYTES, timeout=30)
    assert refusal.value.code == 413
    assert "20 MB" in json.load(refusal.value)["error"]


def test_a_taken_port_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--port", str(port)]) == 1
    assert f"port {port} is taken" in capsys.readouterr().err


def test_an_empty_host_does_not_open_every_address():
    assert main(["serve", "--host", ""]) == 2
