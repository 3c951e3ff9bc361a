import csv
import gzip
import html
import io
import re
from pathlib import Path

import polars as pl
import pytest

import dihydro
from dihydro.cli.main import main
from dihydro.lineages import LINEAGE_CHOICES
from dihydro.web import downloads, form, limits
from dihydro.web.page import EXAMPLE
from tests.web.inputs import (
    BED,
    BEFORE_COLON,
    COHORT,
    CONTIG,
    FASTA,
    PHE,
    TWO_ORGANISMS,
    VCF,
    WINDOWS,
    download,
    upload,
)

MODELS = ["default", "irnad-xgboost", "dhu-pred"]
LISTINGS = {
    "called": {},
    "possible": {"min_score": 0.1},
    "top": {"top": 100},
    "top-other": {"top": 100, "context": "other"},
    "trna": {"all_sites": True, "context": "trna"},
    "all": {"all_sites": True},
    "centre": {"centre": True},
}


def scripted(client, **data):
    """The answer that the page's script gets."""
    return client.post("/", data=data, headers={"Accept": "application/json"})


def scores_in(client, page, name, *columns):
    rows = csv.DictReader(io.StringIO(download(client, page, name).text), delimiter="\t")
    return {
        (row["sequence_id"], int(row["position"])): [float(row[each]) for each in columns] for row in rows
    }


def scores_of(table):
    return {(id_, at): [score] for id_, at, score in table.select("sequence_id", "position", "score").rows()}


def test_the_example_is_the_documented_one():
    assert EXAMPLE.read_text() == (Path(__file__).parents[2] / "examples" / "trnas.fa").read_text()


def test_the_form_offers_every_lineage():
    assert sorted(form.LINEAGES) == sorted(LINEAGE_CHOICES)


@pytest.mark.parametrize("model", MODELS)
def test_page_api_command_and_library_agree(client, model, folder):
    Path("in.fa").write_text(FASTA)
    library = dihydro.predict("in.fa", model=model, lineage="eukaryote", all_sites=True, without="Dus1")
    query = f"model={model}&lineage=eukaryote&all=true&without=Dus1"
    answer = client.post(f"/api/predict?{query}", data={"file": upload(FASTA, "in.fa")})
    assert answer.json == {"sites": library.to_dicts()}
    assert list(answer.json["sites"][0]) == library.columns

    asked = {"model": model, "lineage": "eukaryote", "list": "all", "without": "Dus1"}
    page = client.post("/", data=asked | {"file": upload(FASTA, "in.fa")})
    for name in ("sites.tsv", "sites.csv", "sites.bed", "sites.gff3", "trnas.fa"):
        options = ["--model", model, "--lineage", "eukaryote", "--without", "Dus1", "-o", name]
        assert main(["predict", "in.fa", *options, *["--all"] * name.startswith("sites")]) == 0
        assert download(client, page, name).data == Path(name).read_bytes()
    assert pl.read_csv("sites.csv")["score"].equals(library["score"])


def test_the_organisms_and_the_bases_come_from_the_one_search(client, folder, slow):
    Path("two.fa").write_text(f"{TWO_ORGANISMS}>slow\n{PHE}\n")
    slow.release.set()
    page = client.post(
        "/", data={"file": upload(Path("two.fa").read_text(), "two.fa"), "organism_from": BEFORE_COLON}
    )
    tables = {name: download(client, page, name).data for name in ("organisms.tsv", "per-base.tsv")}
    assert slow.searched == 1
    for name, command in [("organisms.tsv", ["organisms"]), ("per-base.tsv", ["trnas", "--per-base"])]:
        assert main([*command, "two.fa", "--organism-from", BEFORE_COLON, "-o", name]) == 0
        assert tables[name] == Path(name).read_bytes()
        assert set(pl.read_csv(name, separator="\t", infer_schema=False)["organism"]) == {
            "first",
            "second",
            "two.fa",
        }


def test_too_many_trnas_cost_only_the_table_of_bases(client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TRNAS_BY_BASE", 2)
    page = client.post("/", data={"sequences": FASTA})
    assert download(client, page, "organisms.tsv").status_code == 200
    refused = download(client, page, "per-base.tsv")
    assert (refused.status_code, "limit of 2 tRNAs" in refused.text) == (400, True)
    assert client.post("/api/trnas?per_base", data=FASTA).status_code == 413


def test_the_limit_on_rows_counts_only_the_uridines_that_are_listed(client):
    page = client.post("/", data={"sequences": f">u\n{'U' * 250_001}\n>a\n{PHE}", "list": "trna"})
    assert len(scores_in(client, page, "sites.tsv")) == PHE.count("U")


@pytest.mark.parametrize(
    ("stated", "made"),
    [("DusA,DusB,DusC", {"16 DusC", "17 DusB"}), ("DusB", {"17 DusB"}), ("DusA", set()), ("none", set())],
)
def test_stated_enzymes_decide_the_calls_and_the_variants(client, stated, made):
    with_u16_and_u17 = "GCAUCCGUAGCUCAGUUGGAUAGAGUACUCGGCUACGAACCGAGCGGUCGGAGGUUCGAAUCCUCCCGGAUGCACCA"
    asked = {"sequences": with_u16_and_u17, "lineage": "bacteria", "enzymes": stated}
    assert stated in form.ENZYMES
    sites = download(client, client.post("/", data=asked), "sites.csv").text
    calls = {f"{row['sprinzl']} {row['enzyme']}" for row in csv.DictReader(io.StringIO(sites))}
    assert {call for call in calls if call[:2] in ("16", "17")} == made
    page = client.post("/", data=asked | {"variants": "change", "change": "17U>C"})
    assert ("\tlost" in download(client, page, "variants.tsv").text) == ("17 DusB" in made)


def test_the_search_can_keep_to_one_strand(client):
    reverse = PHE[::-1].translate(str.maketrans("ACGU", "UGCA"))
    assert "tRNA-Phe-GAA" in scripted(client, sequences=reverse).json["html"]
    assert "no tRNA was found" in scripted(client, sequences=reverse, strand="forward").json["html"]


@pytest.mark.parametrize("listing", form.LISTINGS)
def test_every_listing_with_every_model_alone_and_compared(client, listing):
    text = WINDOWS if listing == "centre" else FASTA
    listed = {model: scores_of(dihydro.predict(text, model=model, **LISTINGS[listing])) for model in MODELS}
    every = [scores_of(dihydro.predict(text, model=model, all_sites=True)) for model in MODELS]
    compared = {site: [scores[site][0] for scores in every] for sites in listed.values() for site in sites}
    called = [three for three in compared.values() if max(three) >= 0.5]
    for model in MODELS:
        for compare in ({}, {"compare": "on"}):
            page = client.post("/", data={"sequences": text, "model": model, "list": listing} | compare)
            assert scores_in(client, page, "sites.tsv", "score") == listed[model]
            assert ('id="comparison"' in download(client, page, "report.html").text) == bool(compare)
        assert scores_in(client, page, "comparison.tsv", *MODELS) == compared
        assert f"agree on {sum(min(three) >= 0.5 for three in called)} of the {len(called)} site" in page.text


def test_the_comparison_follows_the_annotation_and_the_knock_out(client):
    files = {"file": upload(CONTIG), "annotation": upload(BED)}
    asked = {"lineage": "cytosol", "list": "all", "without": "Dus1", "compare": "on"}
    page = client.post("/", data=files | asked)
    assert scores_in(client, page, "comparison.tsv", *MODELS)["contig", 116] == [0, 0, 0]
    assert "my-gene" in download(client, page, "comparison.tsv").text


def test_the_comparison_names_the_enzyme_wherever_a_model_calls(client):
    page = client.post("/", data={"sequences": PHE, "lineage": "cytosol", "compare": "on"})
    table = pl.read_csv(download(client, page, "comparison.tsv").data, separator="\t")
    enzymes = dict(table.select("position", "enzyme").rows())
    assert (enzymes[16], enzymes[47]) == ("Dus1", "Dus3")


def test_a_comparison_may_have_no_site(client):
    page = client.post("/", data={"sequences": "ACGGCA" * 5, "compare": "on"})
    assert (page.status_code, scores_in(client, page, "comparison.tsv")) == (200, {})


@pytest.mark.parametrize(
    ("way", "arguments"),
    [
        ("change", ["--change", "116T>C", "117del"]),
        ("vcf", ["--vcf", "calls.vcf"]),
        ("saturate", ["--saturate"]),
    ],
)
def test_variants_are_those_of_the_command(client, folder, capsys, way, arguments):
    hidden = {"list": "centre", "without": "Dus1", "compare": "on", "organism_from": "("}
    hidden |= {} if way == "vcf" else {"per_sample": "on"}
    asked = {"variants": way, "change": "116T>C\r\n117del", "vcf": upload(VCF)}
    page = client.post("/", data={"sequences": CONTIG} | asked | hidden)
    assert main(["variants", "contig.fa", *arguments]) == 0
    assert download(client, page, "variants.tsv").text == capsys.readouterr().out
    assert "lost" in download(client, page, "variants.html").text


def test_each_carrier_gets_its_rows_within_the_limit(client, monkeypatch):
    def files():
        return {"file": upload(CONTIG), "vcf": upload(COHORT, "cohort.vcf")}

    asked = {"variants": "vcf", "per_sample": "on"}
    table = pl.read_csv(download(client, client.post("/", data=files() | asked), "variants.csv").data)
    answer = client.post("/api/variants?per_sample", data=files())
    for each in (table, pl.DataFrame(answer.json["variants"])):
        assert set(each.select("sample", "allele_fraction").rows()) == {("Ada", 0.25), ("Cy", 1)}
    monkeypatch.setattr(limits, "MAX_ROWS", 1)
    problem = scripted(client, **files() | asked).json
    assert (problem["control"], "cohort.vcf" in problem["message"]) == ("per_sample", True)


def test_files_take_the_place_of_the_text(client):
    page = client.post(
        "/", data={"sequences": f">typed\n{PHE}", "file": [upload(CONTIG, n) for n in ("<i>", "b")]}
    )
    sites = pl.read_csv(download(client, page, "sites.csv").data)
    assert set(sites.select("sequence_id", "source").rows()) == {("contig", "<i>"), ("contig", "b")}
    assert "<i>" not in page.text


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ({"file": ["GCF_000005845.2_ASM584v2_genomic.fna.gz"]}, "GCF_000005845.2_ASM584v2_genomic-sites.tsv"),
        (
            {"file": ["E. coli.fa", "yeast.fa"], "without": "DusA"},
            "E.-coli-and-1-more-without-DusA-sites.tsv",
        ),
        ({"file": ["../a; b#?%.fa"]}, "a-b-sites.tsv"),
        ({"file": ["???"]}, "dihydro-sites.tsv"),
        ({"sequences": f">gi|7/Phe yeast\n{PHE}"}, "gi-7-Phe-sites.tsv"),
        ({"sequences": f">{'x' * 999}\n{PHE}\n>b\n{PHE}"}, f"{'x' * 60}-and-1-more-sites.tsv"),
    ],
)
def test_downloads_are_named_after_the_input(client, data, name):
    page = client.post("/", data=data | {"file": [upload(PHE, each) for each in data.get("file", [])]})
    assert (
        download(client, page, "sites.tsv").headers["Content-Disposition"] == f"attachment; filename={name}"
    )


@pytest.mark.parametrize(
    ("data", "control", "remedy", "said"),
    [
        ({"sequences": " "}, "sequences", None, "Paste a sequence"),
        ({"sequences": PHE[:45] + "7" + PHE[46:]}, "sequences", "alphabet", "Line 1: '7' is no base"),
        ({"file": ("genes.bed", BED)}, "sequences", "annotation", "genes.bed: this is"),
        (
            {"file": ("gel.png", b"\x89PNG\r\n\x1a\n\0\0")},
            "sequences",
            None,
            "gel.png: this is a binary file",
        ),
        ({"file": ("big.gz", gzip.compress(b"ACGU" * 10**6) * 9)}, "sequences", None, "big.gz"),
        ({"sequences": PHE, "list": "centre"}, "sequences", "list", "even length"),
        ({"file": ("w.fa", PHE), "list": "centre"}, "sequences", "list", "w.fa: record"),
        ({"sequences": PHE, "organism_from": "(a"}, "organism_from", None, "no regular expression"),
        ({"sequences": FASTA, "organism_from": "zebra"}, "organism_from", None, "finds no name"),
        ({"sequences": PHE, "organism_from": "a" * 101}, "organism_from", None, "limit of 100"),
        ({"sequences": "U" * 250_001, "list": "all"}, "list", None, "limit"),
        ({"sequences": "A" * 500_001, "compare": "on"}, "compare", None, "or untick the comparison."),
        ({"sequences": PHE, "annotation": ("genes.bed", BED)}, "annotation", None, "no record has the id"),
        ({"file": ("a.fa", CONTIG), "annotation": ("a.fa", CONTIG)}, "annotation", None, "not an annotation"),
        ({"sequences": PHE, "variants": "change"}, "change", None, "No change is given"),
        ({"sequences": PHE, "variants": "change", "change": "U16"}, "change", None, "Cannot read"),
        ({"sequences": PHE, "variants": "change", "change": "16A>C"}, "change", None, "16A>C has A"),
        ({"sequences": FASTA, "variants": "change", "change": "16U>C"}, "change", None, "record's id"),
        ({"sequences": f">a\n{PHE}\n" * 1001, "variants": "saturate"}, "variants", None, "1,000 tRNAs"),
        ({"sequences": PHE, "variants": "vcf"}, "vcf", None, "Choose the VCF"),
        (
            {"sequences": CONTIG, "variants": "vcf", "vcf": ("v", VCF.replace("116", "x"))},
            "vcf",
            None,
            "line 2",
        ),
    ],
)
def test_an_error_points_at_its_control(client, data, control, remedy, said):
    files = {key: upload(value[1], value[0]) for key, value in data.items() if isinstance(value, tuple)}
    answer = scripted(client, **data | files)
    assert answer.status_code in (400, 413)
    assert (answer.json["control"], answer.json["remedy"]) == (control, remedy)
    assert said in answer.json["message"]
    assert not re.search("`|--|UTF-8", answer.json["message"])
    assert f'id="{control}-error"' in client.get("/").text


def test_without_scripts_an_error_keeps_the_form(client):
    typed = "\n>a </textarea>\nACGU\nAC!GU"
    page = client.post("/", data={"sequences": typed, "lineage": "plastid", "without": ["Dus2", "DusA"]})
    assert page.status_code == 400
    assert re.search('id="sequences-error"[^>]*>Line 4:', page.text)
    box = page.text[page.text.index("<textarea") :]
    assert html.unescape(re.search('">\n(.*?)</textarea>', box, re.S)[1]) == typed
    assert re.findall(r'value="(\w+)"[^>]* (?:selected|checked)', page.text) == ["plastid", "Dus2", "DusA"]


def test_modomics_symbols_are_read_when_asked(client):
    modified = PHE[:15] + "DD" + PHE[17:45] + "7" + PHE[46:]
    forms = [{"sequences": modified, "alphabet": "modomics"}, {"sequences": PHE}]
    first, second = (download(client, client.post("/", data=each), "sites.tsv").text for each in forms)
    assert first == second


def test_old_results_make_way(client, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_RESULTS", 2)
    pages = [client.post("/", data={"sequences": PHE}) for _ in range(3)]
    assert [download(client, page, "sites.tsv").status_code for page in pages] == [404, 200, 200]
    monkeypatch.setattr(downloads, "MAX_BYTES_KEPT", 1)
    pages.append(client.post("/", data={"sequences": PHE}))
    assert [download(client, page, "sites.tsv").status_code for page in pages[2:]] == [404, 200]
