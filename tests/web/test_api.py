import gzip

import pytest

import dihydro
from dihydro.cli.main import main
from tests.web.inputs import BED, BEFORE_COLON, CONTIG, FASTA, PHE, TWO_ORGANISMS, VCF, upload


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("", {}),
        ("all", {"all_sites": True}),
        ("all=false&strand=forward", {"strand": "forward"}),
        ("min-score=0.01", {"min_score": 0.01}),
        ("min_score=1", {"min_score": 1}),
        ("top=3", {"top": 3}),
        ("lineage=each", {"lineage": "each"}),
        ("all&context=other&context=fragment", {"all_sites": True, "context": ["fragment", "other"]}),
        ("lineage=bacteria&enzymes=dusa&enzymes=DusC", {"lineage": "bacteria", "enzymes": "DusA,DusC"}),
        ("organism-from=^[a-z]%2B", {"organism_from": "^[a-z]+"}),
        (
            "lineage=cytosol&without=dus1,Dus3&without=Dus2",
            {"lineage": "cytosol", "without": "Dus1,Dus2,Dus3"},
        ),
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
        ("without=Dus9", PHE, "unknown enzyme"),
        ("enzymes=Dus1", PHE, "unknown bacterial enzyme"),
        ("context=mrna", PHE, "unknown context"),
        ("organism_from=(", PHE, "no regular expression"),
        ("organism_from=(?<=a)b", PHE, "look-around"),
        ("organism_from=zebra", PHE, "finds no name"),
        ("format=html", PHE, "unknown format"),
        ("change=16U>C", PHE, "unknown option"),
    ],
)
def test_api_errors(client, query, body, said):
    answer = client.post(f"/api/predict?{query}", data=body)
    assert (answer.status_code, list(answer.json)) == (400, ["error"])
    assert said in answer.json["error"]


def test_other_faults_are_json_too(client):
    for answer, status in [
        (client.get("/api/predict"), 405),
        (client.post("/api/other"), 404),
        (client.post("/api/predict", data={"fasta": upload(PHE)}), 400),
        (client.post("/api/predict", data={"file": upload(PHE), "lineage": "archaea"}), 400),
        (client.post("/api/predict", data={"file": upload(CONTIG), "vcf": upload(VCF)}), 400),
        (client.post("/api/variants", data=PHE), 400),
        (client.post("/api/variants?saturate&change=16U>C", data=PHE), 400),
        (client.post("/api/variants?saturate", data={"file": [upload(PHE), upload(PHE)]}), 400),
    ]:
        assert (answer.status_code, list(answer.json)) == (status, ["error"])


@pytest.mark.parametrize("format", ["tsv", "csv", "bed", "gff3", "fasta"])
def test_files_and_an_annotation_give_what_the_command_gives(client, folder, capsys, format):
    assert main(["predict", "contig.fa", "copy.fa", "--annotation", "genes.bed", "--format", format]) == 0
    files = [upload(CONTIG, "contig.fa"), upload(CONTIG, "copy.fa")]
    answer = client.post(f"/api/predict?format={format}", data={"file": files, "annotation": upload(BED)})
    assert answer.text == capsys.readouterr().out
    assert "my-gene" in answer.text or format == "bed"


@pytest.mark.parametrize("command", ["organisms", "trnas", "trnas --per-base"])
def test_the_other_tables_are_those_of_the_command(client, folder, capsys, command):
    # The pattern finds nothing in one file, and another file is cut short.
    contents = {"contig.fa": CONTIG, "bad.fa": f">a:b\n{PHE}\n>c\nAC!GU\n", "two.fa": TWO_ORGANISMS}
    for name, text in contents.items():
        (folder / name).write_text(text)
    assert main([*command.split(), *contents, "--organism-from", BEFORE_COLON, "--skip-bad-inputs"]) == 0
    name, *switches = command.replace("--", "").split()
    query = dict.fromkeys([*switches, "skip_bad_inputs"], "true") | {"organism_from": BEFORE_COLON}
    files = [upload(text, file) for file, text in contents.items()]
    answer = client.post(f"/api/{name}", query_string=query | {"format": "tsv"}, data={"file": files})
    assert answer.text == capsys.readouterr().out
    assert "\tsecond" in answer.text.replace("\n", "\t")
    assert ("Skipped: line 4" in answer.text) == (name == "organisms")


def test_if_every_file_is_skipped_the_tables_are_empty(client):
    for address, key, rows in [
        ("predict?", "sites", 0),
        ("trnas?", "trnas", 0),
        ("trnas?per_base&", "bases", 0),
        ("organisms?", "organisms", 1),
    ]:
        answer = client.post(f"/api/{address}skip_bad_inputs", data={"file": upload("")})
        assert len(answer.json[key]) == rows


def test_files_of_one_name_can_be_told_apart(client):
    answer = client.post(
        "/api/predict", data={"file": [upload(PHE, "contigs.fa"), upload(PHE, "contigs.fa")]}
    )
    assert {site["source"] for site in answer.json["sites"]} == {"contigs.fa", "contigs.fa (2)"}


def test_variants_are_those_of_the_library(client, folder):
    for query, data, expected in [
        ("change=16U>C&change=47del", PHE, dihydro.variants(PHE, change=["16U>C", "47del"])),
        ("saturate&lineage=cytosol", PHE, dihydro.variants(PHE, saturate=True, lineage="cytosol")),
        ("", {"file": upload(CONTIG), "vcf": upload(VCF)}, dihydro.variants(CONTIG, vcf="calls.vcf")),
    ]:
        assert client.post(f"/api/variants?{query}", data=data).json == {"variants": expected.to_dicts()}
        assert "lost" in expected["effect"]
