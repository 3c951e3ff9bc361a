import csv
import gzip
import io
import re
from urllib.parse import unquote

import pytest

import dihydro
from dihydro.web import limits
from dihydro.web.app import create_app
from tests.web.inputs import BED, CONTIG, PHE, download, upload


def test_no_request_can_name_a_file(client, tmp_path):
    secret, model = tmp_path / "secret.fa", tmp_path / "m.safetensors"
    secret.write_text(f">hidden-name\n{PHE}\n")
    dihydro.save_model(dihydro.load_model("irnad-xgboost"), model)
    for answer in [
        client.post("/api/predict", data=str(secret)),
        client.post("/api/predict", data=PHE, query_string={"model": str(model)}),
        client.post("/api/predict", data=PHE, query_string={"annotation": str(secret)}),
        client.post("/", data={"sequences": str(secret)}),
        client.post("/", data={"sequences": PHE, "model": str(model)}),
        client.post("/", data={"file": (io.BytesIO(), str(secret))}),
        client.post("/api/variants", data=PHE, query_string={"vcf": str(secret)}),
        client.get(f"/results/x/..%2F..{secret}"),
        client.get("/static/app.py"),
    ]:
        assert answer.status_code in (400, 404)
        assert "hidden-name" not in answer.text


def test_headers_stay_text_in_every_download(client):
    names = ["<script>alert(1)</script>", "=1+1", "a;b=c%"]
    page = client.post(
        "/", data={"sequences": "".join(f">{name}\n{PHE}\n" for name in names), "compare": "on"}
    )
    assert "<script>alert" not in page.text + download(client, page, "report.html").text

    def first_column(name, delimiter):
        lines = download(client, page, name).text.splitlines()[1:]
        return list(dict.fromkeys(row[0] for row in csv.reader(lines, delimiter=delimiter)))

    assert first_column("sites.csv", ",") == [names[0], "'=1+1", names[2]]
    escaped = first_column("sites.gff3", "\t")
    assert list(map(unquote, escaped)) == names and not set("<>;=") & set("".join(escaped))


@pytest.mark.parametrize(
    ("listening_on", "headers", "status"),
    [
        ("127.0.0.1", {"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000"}, 200),
        ("127.0.0.1", {"Host": "LOCALHOST:9"}, 200),
        ("127.0.0.1", {"Host": "[::1]:8000"}, 200),
        ("127.0.0.1", {"Host": "site.example"}, 403),
        ("127.0.0.1", {"Host": "localhost.site.example"}, 403),
        ("127.0.0.1", {"Host": "localhost:80@site.example"}, 403),
        ("127.0.0.1", {"Host": "192.0.2.1"}, 403),
        ("127.0.0.1", {"Origin": "http://site.example"}, 403),
        ("127.0.0.1", {"Origin": "http://localhost:1234"}, 403),
        ("127.0.0.1", {"Origin": "null"}, 403),
        ("0.0.0.0", {"Host": "192.0.2.1:8000"}, 200),
        ("0.0.0.0", {"Host": "site.example"}, 403),
        ("lab.example", {"Host": "lab.example:8000"}, 200),
    ],
)
def test_foreign_hosts_and_origins_are_refused(listening_on, headers, status):
    client = create_app(listening_on).test_client()
    assert client.get("/", headers=headers).status_code == status
    answer = client.post("/api/predict", data=PHE, headers=headers)
    assert (answer.status_code, list(answer.json)) == (status, ["sites" if status == 200 else "error"])


def test_the_policy_allows_nothing_from_outside(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert not re.search(r"unsafe|\*|https?:", policy)


@pytest.mark.parametrize(
    ("query", "make_body"),
    [
        ("", lambda: b"A" * (limits.MAX_BYTES + 1)),
        ("", lambda: b"A" * (limits.MAX_REQUEST_BYTES + 1)),
        ("", lambda: gzip.compress(b">a\n") + gzip.compress(b"ACGU" * 10**6) * 1000),
        ("", lambda: gzip.compress(b"\n" * 10**6) * 1000),
        ("", lambda: b">a\nACGU\n" * (limits.MAX_RECORDS + 1)),
        ("", lambda: gzip.compress(b"id,sequence\n") + gzip.compress(b"a,U\n" * 10**5) * 40),
        ("all", lambda: b"U" * (limits.MAX_ROWS + 1)),
        ("all", lambda: b">a [organism=" + b"x" * 9000 + b"]\n" + b"U" * 10_000),
        ("all", lambda: b">" + b"x" * 9000 + b"\n" + b"U" * 10_000),
    ],
)
def test_input_past_a_limit_gets_413(client, query, make_body):
    answer = client.post(f"/api/predict?{query}", data=make_body())
    assert answer.status_code == 413
    assert "limit" in answer.json["error"]


def test_no_pattern_holds_up_the_server(client, monkeypatch):
    def organisms(pattern, headers):
        body = "".join(f">{header}\n{PHE}\n" for header in headers)
        return client.post("/api/organisms", query_string={"organism_from": pattern}, data=body).json

    # An engine that backtracks would try 2 ** 60 ways to match the first header.
    assert [row["organism"] for row in organisms("^((a|a)+)$", ["a" * 60 + "!", "aa"])["organisms"]] == [
        None,
        "aa",
    ]
    monkeypatch.setattr(limits, "MAX_PATTERN_SECONDS", 0.05)
    assert "seconds" in organisms("((?:.?){2000})$", ["a" * 2000] * 2000)["error"]


def test_the_limits_cover_all_the_files_of_a_request(client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BASES", 2 * len(PHE))
    bomb = gzip.compress(b"#" * 10**6 + b"\n") * 21
    half = ">a\nU\n" * (limits.MAX_RECORDS // 2 + 1)
    for address, data, said in [
        ("predict", {"file": [upload(PHE) for _ in range(3)]}, "bases"),
        ("predict", {"file": [upload("U") for _ in range(limits.MAX_FILES + 1)]}, "files"),
        ("variants?change=" + "16U>C," * 4000, PHE, "characters"),
    ]:
        answer = client.post(f"/api/{address}", data=data)
        assert (answer.status_code, said in answer.json["error"]) == (413, True)
    monkeypatch.undo()
    for address, data, said in [
        ("predict", {"file": [upload(half), upload(half)]}, "records"),
        (
            "predict",
            {"file": upload(CONTIG), "annotation": upload(gzip.compress(BED.encode()) + bomb)},
            "20,000,000 bytes",
        ),
        ("variants", {"file": upload(CONTIG), "vcf": upload(bomb)}, "20,000,000 bytes"),
        (
            "variants",
            {"file": upload(PHE), "vcf": upload("a\t16\t.\tT\tA,C,G\n" * 90_000)},
            "alleles in upload.txt",
        ),
    ]:
        answer = client.post(f"/api/{address}", data=data)
        assert (answer.status_code, said in answer.json["error"]) == (413, True)
