import json
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

import dihydro
from dihydro.cli.main import main
from dihydro.web.app import EXAMPLE
from dihydro.web.jobs import MAX_BYTES

open_url = build_opener(ProxyHandler({})).open


def test_it_listens_on_this_computer_only(url):
    assert urlsplit(url).hostname == "127.0.0.1"


def test_eight_clients_each_get_their_own_answer(url):
    records = [f">{record}" for record in EXAMPLE.read_text().split(">")[1:]]
    asked = [(record, model) for record in records for model in ("default", "irnad-xgboost", "dhu-pred")]

    def ask(job):
        with open_url(f"{url}api/predict?all&model={job[1]}", job[0].encode(), timeout=60) as answer:
            return json.load(answer)["sites"]

    expected = [dihydro.predict(record, model=model, all_sites=True).to_dicts() for record, model in asked]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, asked * 6)) == expected * 6


@pytest.mark.parametrize("more", ["", "Expect: 100-continue\r\n"])
def test_a_large_body_is_refused_before_it_is_sent(url, more):
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=10) as connection:
        head = (
            f"POST /api/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: {2 * MAX_BYTES}\r\n{more}\r\n"
        )
        connection.sendall(head.encode())
        with connection.makefile("rb") as answer:
            head, _, body = answer.read().partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 413")
    assert "20 MB" in json.loads(body)["error"]


def test_a_client_that_sends_it_all_the_same_still_reads_the_refusal(url):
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
