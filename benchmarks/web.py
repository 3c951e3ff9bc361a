"""The site report and the server. DIHYDRO_LOAD_SECONDS shortens the minute of load."""

import gzip
import io
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

import dihydro
from benchmarks.common import COMMAND, SHARED, Row, best_time
from dihydro.web.page import EXAMPLE

CLIENTS = 8
SECONDS = float(os.environ.get("DIHYDRO_LOAD_SECONDS", 60))
THREADS_OF_SERVER = 4
OPENER = build_opener(ProxyHandler({}))
RECORDS = [f">{record}" for record in EXAMPLE.read_text().split(">")[1:]]


def post(url: str, body: str) -> bytes:
    with OPENER.open(url, body.encode(), timeout=60) as answer:
        return answer.read()


@contextmanager
def serving() -> Iterator[str]:
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(filter(None, (re.search(r"http://\S+", line) for line in server.stderr)))[0]
        finally:
            server.terminate()


def latency(work: str, url: str, body: str) -> Row:
    times = []
    for _ in range(30):
        start = time.perf_counter()
        post(url, body)
        times.append(1000 * (time.perf_counter() - start))
    first, median = times[0], statistics.median(times)
    return Row(
        work, f"{median:.0f} ms, the first {first:.0f} ms", target="< 100 ms", met=max(first, median) < 100
    )


def upload(work: str, url: str, pattern: str, **options: str) -> Row:
    """As the page's script sends it. The browser's time to draw the answer is not counted."""
    files = [FileStorage(io.BytesIO(path.read_bytes()), path.name) for path in sorted(SHARED.glob(pattern))]
    boundary, body = encode_multipart({"file": files} | options)
    headers = {"Content-Type": f"multipart/form-data; boundary={boundary}", "Accept": "application/json"}

    def send() -> bytes:
        with OPENER.open(Request(url, body, headers), timeout=120) as answer:
            return answer.read()

    return Row(f"{work} through the page", f"{best_time(send, 3):.2f} s")


def refusal(url: str) -> Row:
    body = gzip.compress(b"sequence\n" + b"U\n" * 10_000_000)
    start, refused = time.perf_counter(), False
    try:
        OPENER.open(f"{url}api/predict", body, timeout=120).close()
    except HTTPError as error:
        refused = error.code == 413
    seconds = time.perf_counter() - start
    work = "Refusing a table of ten million rows"
    return Row(work, f"{seconds:.2f} s", target="< 1 s", met=refused and seconds < 1)


def after_abandoned(url: str) -> Row:
    """Every thread of the server is at work on a genome, with the slowest model, when its client leaves."""
    genome = next(SHARED.glob("genomes/yeast/*.fa.gz")).read_bytes()
    connections = [HTTPConnection(urlsplit(url).netloc) for _ in range(THREADS_OF_SERVER)]
    for connection in connections:
        connection.request("POST", "/api/predict?model=dhu-pred&top=100", genome)
    time.sleep(1)
    for connection in connections:
        connection.close()
    start = time.perf_counter()
    post(f"{url}api/predict", RECORDS[0])
    seconds = time.perf_counter() - start
    return Row("One tRNA after four abandoned genomes", f"{seconds:.2f} s", target="< 1 s", met=seconds < 1)


def load(url: str) -> Row:
    jobs = [
        (record, model, dihydro.predict(record, model=model, all_sites=True).to_dicts())
        for record in RECORDS
        for model in ("default", "irnad-xgboost", "dhu-pred")
    ]
    end = time.monotonic() + SECONDS

    def client(number: int) -> list[bool]:
        right: list[bool] = []
        while time.monotonic() < end:
            record, model, expected = jobs[(number + len(right)) % len(jobs)]
            try:
                right.append(
                    json.loads(post(f"{url}api/predict?all&model={model}", record))["sites"] == expected
                )
            except (OSError, ValueError):
                right.append(False)
        return right

    with ThreadPoolExecutor(CLIENTS) as pool:
        answers = [answer for own in pool.map(client, range(CLIENTS)) for answer in own]
    ours = f"{sum(answers):,} right of {len(answers):,}"
    return Row(f"{CLIENTS} clients at once for {SECONDS:g} s", ours, target="all right", met=all(answers))


def report(pattern: str, *options: str) -> tuple[float, float]:
    """Seconds for the whole command, start-up included, and the megabytes of its report."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "report.html")
        command = [*COMMAND, "predict", *SHARED.glob(f"inputs/{pattern}"), "-o", output, *options]
        seconds = best_time(
            lambda: subprocess.run(command, check=True, capture_output=True), 1 if options else 3
        )
        return seconds, output.stat().st_size / 1e6


def run() -> list[Row]:
    with serving() as url:
        rows = [
            latency("One tRNA through the API", f"{url}api/predict", RECORDS[0]),
            latency("One tRNA through the page", url, urlencode({"sequences": RECORDS[0]})),
            upload("454 human tRNAs", url, "inputs/trnas/hg38*"),
            upload("Every substitution in them", url, "inputs/trnas/hg38*", variants="saturate"),
            upload("The *E. coli* genome", url, "inputs/ecoli/*.fna.gz"),
            upload("The yeast genome", url, "genomes/yeast/*.fa.gz"),
            refusal(url),
            after_abandoned(url),
            load(url),
        ]
    seconds, size = report("trnas/hg38*")
    ours = f"{seconds:.2f} s, {size:.1f} MB"
    rows.append(Row("Report of 454 human tRNAs", ours, target="< 2 s, < 3 MB", met=seconds < 2 and size < 3))
    for work, *arguments in [
        ("Report of the *E. coli* genome", "ecoli/*.fna.gz"),
        ("Report of yeast's 6,600 coding sequences", "yeast/*"),
        ("The same with `--all`, 2.4 million sites", "yeast/*", "--all"),
    ]:
        rows.append(Row(work, "{:.2f} s, {:.1f} MB".format(*report(*arguments))))
    return rows
