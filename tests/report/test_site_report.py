import gzip
import html
import random
import re
import xml.etree.ElementTree as ET
from dataclasses import replace

import pytest

import dihydro
from dihydro.cli.main import main
from dihydro.formats.reader import read_sequences
from dihydro.prediction.options import Options
from dihydro.prediction.runs import Prediction
from dihydro.report import sites
from dihydro.report.heat_map import draw_heat_map

PHE = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
SER = "GGCAACUUGGCCGAGUGGUUAAGGCGAAAGAUUAGAAAUCUUUUGGGCUUUGCCCGCGCAGGUUCGAGUCCUGCAGUUGUCGCCA"
SVG = "{http://www.w3.org/2000/svg}"


def random_rna(size, seed=0):
    return "".join(random.Random(seed).choices("ACGU", k=size))


@pytest.fixture
def report(tmp_path):
    def make(records, *options):
        (tmp_path / "in.fa").write_text("".join(f">{name}\n{bases}\n" for name, bases in records.items()))
        assert main(["predict", str(tmp_path / "in.fa"), "-o", str(tmp_path / "out.html"), *options]) == 0
        return (tmp_path / "out.html").read_text("utf-8")

    return make


def gathered(source, batch_bases=500_000, **options):
    run = Prediction("default", Options(**options))
    report = sites.SiteReport(run, "default", ["input"])
    list(report.listed(read_sequences(source, batch_bases=batch_bases, summary=run.summary.read)))
    return report


def words(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page[page.index("<body>") :])).split())


def table(page):
    body = page[page.index('id="sites"') :].partition("</tbody>")[0]
    return [[html.unescape(cell) for cell in row.split("<td>")] for row in re.findall("<td>(.*?)</tr>", body)]


@pytest.mark.parametrize("model", ["default", "irnad-xgboost", "dhu-pred"])
def test_the_table_is_the_library_s(report, model):
    records = {"phe": PHE, "ser": SER, "half": PHE[:34], "other": random_rna(300)}
    page = report(records, "--all", "--model", model)
    expected = dihydro.predict(records, all_sites=True, model=model)
    assert table(page) == [["" if cell is None else str(cell) for cell in row] for row in expected.rows()]
    assert (page.count('<figure id="trna-'), page.count('class="card track"')) == (3, 1)
    assert ("not built for whole molecules" in words(page)) == (model != "default")
    assert f"Model {model}" in words(page)
    assert f"--lineage auto --strand both --all Version dihydro {dihydro.__version__}" in words(page)
    assert not re.search(r'(src|href)="(?!#|data:)|url\(|@import', page)
    for drawing in re.findall("<svg.*?</svg>", page):
        ET.fromstring(drawing)


def test_identical_sequences_are_folded(report):
    page = report({"a": PHE, "b": SER, "c": PHE.lower().replace("u", "t"), "d": PHE})
    assert page.count('<figure id="trna-') == 2
    assert "3 identical copies a c d" in words(page)


def test_the_heat_map_tells_no_uridine_from_an_unlikely_one():
    (phe,), (half,) = dihydro.number_trnas(PHE), dihydro.number_trnas(PHE[:34])
    scores = {"16": 0.97, "17": 0.3, "47": 0.001}
    phe, half = (replace(trna, scores=tuple(map(scores.get, trna.sprinzl))) for trna in (phe, half))
    (panel,) = draw_heat_map([(phe, 2), (half, 1)])
    rows = ET.fromstring(panel).findall(f"{SVG}g")
    assert [[cell.text for cell in row.findall(f"{SVG}text")] for row in rows] == [
        ["0.97", "0.30", "G", "–", "–", "<0.01"],
        ["0.97", "0.30", "G", "–", "–", "?"],
    ]
    assert [len(row.findall(f"{SVG}rect")) for row in rows] == [3, 2]


def test_a_track_has_the_scores_that_the_default_listing_skips(report):
    records = {"mrna": random_rna(400), "precursor": random_rna(300, 1) + PHE + random_rna(300, 2)}
    other = dihydro.predict(records, all_sites=True).filter(context="other")
    tracks = gathered(records).tracks.tracks()
    assert [
        (track.id, *site) for track in tracks for site in zip(track.positions, track.scores, strict=True)
    ] == other.select("sequence_id", "position", "score").rows()
    assert [track.trnas for track in tracks] == [[], [(301, 376)]]
    assert "The evidence here is weak" in words(report(records))


@pytest.mark.parametrize("bases", ["A", "U", "NNNN", "ACG" * 40, "U" * 50_000])
@pytest.mark.parametrize("model", ["default", "irnad-xgboost"])
def test_odd_records_give_a_report(report, bases, model):
    assert " 2 records" in words(report({"empty": "", "odd": bases}, "--model", model))


def test_what_is_left_out_is_counted(report, monkeypatch):
    for name, limit in [
        ("MAX_ROWS", 10),
        ("MAX_CLOVERLEAVES", 1),
        ("MAX_TRACKS", 2),
        ("MAX_COPIES_NAMED", 2),
    ]:
        monkeypatch.setattr(sites, name, limit)
    records = {f"phe{n}": PHE for n in range(5)} | {"ser": SER, "long": random_rna(60_000)}
    records |= {f"rna{n}": random_rna(200, n) for n in range(7)}
    page, every = report(records, "--all"), dihydro.predict(records, all_sites=True)
    assert sorted(float(row[8]) for row in table(page)) == sorted(every["score"])[-10:]
    for said in [
        f"the 10 highest scores of the {len(every):,} sites",
        "leaves out 1 tRNA.",
        "Of 7 other RNAs, the 2 with the highest",
        "1 record longer than 50,000 bases",
        "5 identical copies phe0 phe1 and 3 more",
    ]:
        assert said in words(page)
    assert "Left out" not in words(report({"phe": PHE}))


def test_the_report_does_not_depend_on_where_batches_are_cut():
    genome = "".join(random_rna(9_000, n) + (PHE, SER)[n % 2] for n in range(16))
    records = {"chr": genome} | {f"rna{n}": random_rna(900, n) for n in range(30)}
    whole, cut = (gathered(records, size, top=300).context() for size in (500_000, 9_050))
    assert whole["molecules"] == 16
    for part in ("positions", "rows", "left_out", "heat_map", "cloverleaves"):
        assert whole[part] == cut[part]
    assert [drawing for _, drawing in whole["tracks"]] == [drawing for _, drawing in cut["tracks"]]


def test_real_inputs_give_reports_of_bounded_size(shared, tmp_path):
    for pattern, limit, said in [
        ("trnas/hg38*", 3_000_000, "454 tRNAs"),
        ("yeast/*", 1_000_000, "other RNAs, the 12 that come first have a score track"),
    ]:
        assert main(["predict", str(*shared.glob(f"inputs/{pattern}")), "-o", str(tmp_path / "r.html")]) == 0
        assert (tmp_path / "r.html").stat().st_size < limit
        assert said in words((tmp_path / "r.html").read_text("utf-8"))


def with_metadata(tmp_path, metadata):
    dihydro.save_model(replace(dihydro.load_model("default"), metadata=metadata), tmp_path / "m.safetensors")
    return "--model", str(tmp_path / "m.safetensors")


def test_accuracy_is_that_of_the_lineage_and_of_how_it_was_known(report, tmp_path):
    row = {"trnas": 50, "uridines": 900, "tp": 90, "fp": 30, "fn": 10, "mcc": 0.789}
    none = {"trnas": 7, "uridines": 90, "tp": 0, "fp": 0, "fn": 0, "mcc": None}
    measured = {
        "protocol": "Tested on unseen families.",
        "sequence_alone": {"all": row | {"tp": 10}},
        "lineage_given": {"bacteria": row, "archaea": none},
    }
    model = with_metadata(tmp_path, {"cross_validation": measured})
    said = words(report({"phe": PHE}, *model, "--lineage", "bacteria"))
    assert (
        "bacteria 1 50 90% (90 of 100) 75% (90 of 120) 0.79 archaea 0 7 none is known none was made –" in said
    )
    said = words(report({"phe": PHE}, *model))
    assert "all 1 50 50% (10 of 20) 25% (10 of 40)" in said
    assert "not measured on the lineage eukaryote" in said


@pytest.mark.parametrize(
    "metadata",
    [
        {},
        {"recipe": [1], "data": "x", "cross_validation": {"sequence_alone": {"all": {"tp": "<b>"}}}},
        {"recipe": {"description": "<img src=x>{{7*7}}\ud800" * 10**4}, "data": {"name": {"a": 1}}},
    ],
)
def test_a_model_s_metadata_is_not_trusted(report, tmp_path, metadata):
    page = report({"phe": PHE}, *with_metadata(tmp_path, metadata))
    assert "not measured per lineage" in words(page)
    assert "<img" not in page and len(page) < 100_000


def test_ids_stay_text(report):
    names = ["<script>alert(1)</script>", '"><img/src=x>', "=1+1", "a;b=c%", "{{7*7}}"]
    page = report(dict(zip(names, [PHE, PHE, SER, PHE[:34], random_rna(200)], strict=True)), "--all")
    assert list(dict.fromkeys(row[0] for row in table(page))) == names
    assert page.count("<script") == 1 and "<img" not in page


def test_the_file_is_whole_or_absent_and_never_an_input(tmp_path, capsys):
    good, bad, old = tmp_path / "good.html", tmp_path / "bad.fa", tmp_path / "old.html"
    good.write_text(f">phe\n{PHE}\n")
    bad.write_text(f">phe\n{PHE}\n>b\nAC!GU\n")
    old.write_text("kept")
    assert main(["predict", str(good), "-o", str(good)]) == 2
    assert main(["predict", str(bad), "-o", str(old)]) == 1
    assert (good.read_text(), old.read_text()) == (f">phe\n{PHE}\n", "kept")
    assert len(list(tmp_path.iterdir())) == 3

    assert main(["predict", str(good), "-o", str(tmp_path / "r.html.gz")]) == 0
    assert main(["predict", str(good), "--format", "html"]) == 0
    page = capsys.readouterr().out
    assert page.startswith("<!doctype html>")
    assert gzip.decompress((tmp_path / "r.html.gz").read_bytes()).decode() == page
