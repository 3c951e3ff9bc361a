import csv
import gzip
import html
import io
import re
from pathlib import Path
from urllib.parse import unquote

import pytest

import dihydro
from dihydro.cli.main import main
from dihydro.web import downloads, jobs
from dihydro.web.app import EXAMPLE, create_app

PHE = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
FASTA = EXAMPLE.read_text() + ">other\n" + "ACUGGUCAUUAGC" * 20 + "\n"


def download(client, page, name):
    return client.get(re.search(f'href="(/results/[^"]+/{name})"', page.text)[1])


def error_of(page):
    return html.unescape(re.search('<p id="error".*?>(.*?)</p>', page.text)[1])


def test_the_example_is_the_documented_one():
    assert EXAMPLE.read_text() == (Path(__file__).parents[2] / "examples" / "trnas.fa").read_text()


@pytest.mark.parametrize("model", ["default", "irnad-xgboost", "dhu-pred"])
def test_page_api_command_and_library_agree(client, model, tmp_path):
    library = dihydro.predict(FASTA, model=model, lineage="eukaryote", all_sites=True)
    answer = client.post(f"/api/predict?model={model}&lineage=eukaryote&all=true", data=FASTA)
    assert answer.json == {"sites": library.to_dicts()}
    assert list(answer.json["sites"][0]) == library.columns

    page = client.post("/", data={"sequences": FASTA, "model": model, "lineage": "eukaryote", "list": "all"})
    assert [float(score) for score in re.findall("<td>([^<]*)<td>[DU]</tr>", page.text)] == list(
        library["score"]
    )
    (tmp_path / "in.fa").write_text(FASTA)
    for name in ("sites.tsv", "sites.csv", "sites.bed", "sites.gff3"):
        options = ["--model", model, "--lineage", "eukaryote", "--all", "-o", str(tmp_path / name)]
        assert main(["predict", str(tmp_path / "in.fa"), *options]) == 0
        assert download(client, page, name).data == (tmp_path / name).read_bytes()
    rows = csv.DictReader(io.StringIO((tmp_path / "sites.csv").read_text()))
    assert [float(row["score"]) for row in rows] == list(library["score"])


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("", {}),
        ("all", {"all_sites": True}),
        ("all=false&strand=forward", {"strand": "forward"}),
        ("min-score=0.01", {"min_score": 0.01}),
        ("min_score=1", {"min_score": 1}),
        ("top=3", {"top": 3}),
    ],
)
def test_api_options(client, query, options):
    # curl --data-binary calls any body a form.
    answer = client.post(
        f"/api/predict?{query}",
        data=gzip.compress(FASTA.encode()),
        content_type="application/x-www-form-urlencoded",
    )
    assert answer.json["sites"] == dihydro.predict(FASTA, **options).to_dicts()


@pytest.mark.parametrize(
    ("query", "body", "said"),
    [
        ("", "", "empty"),
        ("", ">a\nACGU\n>b\nAC!GU\n", "line 4"),
        ("", b"\0\1\2", "binary"),
        ("", gzip.compress(FASTA.encode())[:-20], "truncated"),
        ("linage=bacteria", PHE, "unknown option 'linage'"),
        ("threads=64", PHE, "unknown option"),
        ("lineage=plant", PHE, "unknown lineage"),
        ("alphabet=greek", PHE, "unknown alphabet"),
        ("top=1&top=2", PHE, "twice"),
        ("top=many", PHE, "whole number"),
        ("top=0", PHE, "1 or more"),
        ("min_score=nan", PHE, "from 0 to 1"),
        ("all=perhaps", PHE, "true or false"),
        ("all&top=3", PHE, "only one"),
        ("centre", ">even\nACGU\n", "even"),
    ],
)
def test_api_errors(client, query, body, said):
    answer = client.post(f"/api/predict?{query}", data=body)
    assert (answer.status_code, list(answer.json)) == (400, ["error"])
    assert said in answer.json["error"]


def test_other_api_faults_are_json_too(client):
    for answer, status in [
        (client.get("/api/predict"), 405),
        (client.post("/api/other"), 404),
        (client.post("/api/predict", data={"file": (io.BytesIO(b">a\nU\n"), "a.fa")}), 400),
    ]:
        assert (answer.status_code, list(answer.json)) == (status, ["error"])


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
        client.get(f"/results/x/..%2F..{secret}"),
        client.get("/static/app.py"),
    ]:
        assert answer.status_code in (400, 404)
        assert "hidden-name" not in answer.text


def test_an_error_names_the_line_and_keeps_the_form(client):
    typed = "\n>a </textarea>\nACGU\nAC!GU"
    page = client.post("/", data={"sequences": typed, "lineage": "plastid", "compare": "on"})
    assert (page.status_code, error_of(page)[:7]) == (400, "Line 4:")
    assert (
        html.unescape(re.search('">\n(.*?)</textarea>', page.text[page.text.index("<textarea") :], re.S)[1])
        == typed
    )
    assert '"plastid" selected' in page.text and '"compare" checked' in page.text
    assert "Paste a sequence" in error_of(client.post("/", data={"sequences": " "}))


def test_modomics_symbols_are_read_when_asked(client):
    modified = PHE[:15] + "DD" + PHE[17:45] + "7" + PHE[46:]
    assert "Read MODOMICS symbols" in error_of(client.post("/", data={"sequences": modified}))
    pages = [
        client.post("/", data=form)
        for form in ({"sequences": modified, "alphabet": "modomics"}, {"sequences": PHE})
    ]
    assert download(client, pages[0], "sites.tsv").text == download(client, pages[1], "sites.tsv").text


def test_pasted_text_and_a_file_are_both_read(client):
    page = client.post(
        "/", data={"sequences": f">a\n{PHE}", "file": (io.BytesIO(f">b\n{PHE}".encode()), "<i>.fa")}
    )
    assert "pasted text, &lt;i&gt;.fa: 2 records" in page.text


def test_headers_stay_text_in_every_download(client):
    names = ["<script>alert(1)</script>", "=1+1", "a;b=c%"]
    page = client.post(
        "/", data={"sequences": "".join(f">{name}\n{PHE}\n" for name in names), "compare": "on"}
    )
    assert page.text.count("<script") == download(client, page, "report.html").text.count("<script") == 1

    def first_column(name, delimiter):
        lines = download(client, page, name).text.splitlines()[1:]
        return list(dict.fromkeys(row[0] for row in csv.reader(lines, delimiter=delimiter)))

    assert first_column("sites.csv", ",") == [names[0], "'=1+1", names[2]]
    escaped = first_column("sites.gff3", "\t")
    assert list(map(unquote, escaped)) == names and not set("<>;=") & set("".join(escaped))


def test_the_comparison_has_each_site_that_any_model_calls(client):
    scores = {}
    for model in ("default", "irnad-xgboost", "dhu-pred"):
        for site in dihydro.predict(FASTA, model=model, all_sites=True).to_dicts():
            scores.setdefault((site["sequence_id"], site["position"]), []).append(site["score"])
    page = client.post("/", data={"sequences": FASTA, "compare": "on"})
    _, *rows = csv.reader(download(client, page, "comparison.tsv").text.splitlines(), delimiter="\t")
    called = {site: three for site, three in scores.items() if max(three) >= 0.5}
    assert {(row[0], int(row[1])): list(map(float, row[5:8])) for row in rows} == called
    assert (
        f"agree on {sum(min(three) >= 0.5 for three in called.values())} of the {len(called)} sites"
        in page.text
    )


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
        ("", lambda: b"A" * (jobs.MAX_BYTES + 1)),
        ("", lambda: b"A" * (jobs.MAX_BYTES + 100_000)),
        ("", lambda: gzip.compress(b">a\n") + gzip.compress(b"ACGU" * 10**6) * 1000),
        ("", lambda: gzip.compress(b"\n" * 10**6) * 1000),
        ("", lambda: b">a\nACGU\n" * (jobs.MAX_RECORDS + 1)),
        ("all", lambda: b"U" * (jobs.MAX_SITES + 1)),
        ("all", lambda: b">" + b"x" * 9000 + b"\n" + b"U" * 10_000),
        ("lineage=mitochondrion", lambda: b"A" * (jobs.MAX_MITOCHONDRIAL_BASES + 1)),
    ],
)
def test_input_past_a_limit_gets_413(client, query, make_body):
    answer = client.post(f"/api/predict?{query}", data=make_body())
    assert answer.status_code == 413
    assert "limit" in answer.json["error"]


def test_a_large_upload_keeps_what_was_typed(client):
    bomb = io.BytesIO(gzip.compress(b"ACGU" * 10**6) * 1000)
    page = client.post("/", data={"sequences": PHE, "file": (bomb, "big.fa.gz")})
    assert page.status_code == 413
    assert "big.fa.gz" in error_of(page) and f"{PHE}</textarea>" in page.text


def test_old_results_make_way(client, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_RESULTS", 2)
    pages = [client.post("/", data={"sequences": PHE}) for _ in range(3)]
    assert [download(client, page, "sites.tsv").status_code for page in pages] == [404, 200, 200]
    monkeypatch.setattr(downloads, "MAX_BYTES_KEPT", 1)
    pages.append(client.post("/", data={"sequences": PHE}))
    assert [download(client, page, "sites.tsv").status_code for page in pages[2:]] == [404, 200]
