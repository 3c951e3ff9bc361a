import gzip
import re
from dataclasses import replace

import polars as pl
import pytest

import dihydro
from dihydro.cli.main import main
from dihydro.formats.reader import read_sequences
from dihydro.prediction.options import Options
from dihydro.prediction.runs import Prediction
from dihydro.report import sites
from dihydro.report.gathered import distinct, rows
from tests.report.pages import (
    INITIATOR,
    LYS,
    PHE,
    SER,
    SVG,
    as_text,
    cells,
    drawings,
    other_strand,
    part,
    random_rna,
    run_report,
    table,
    texts,
    words,
    write_fasta,
)

MODELS = ["default", "irnad-xgboost", "dhu-pred"]
LISTINGS = [
    ([], {}),
    (["--all"], {"all_sites": True}),
    (["--min-score", "0.1"], {"min_score": 0.1}),
    (["--top", "7"], {"top": 7}),
    (["--centre"], {"centre": True}),
]


@pytest.fixture
def report(tmp_path):
    def make(records, *options):
        source = write_fasta(tmp_path / "in.fa", records)
        return run_report(tmp_path, "predict", source, *options).read_text("utf-8")

    return make


def gathered(source, batch_bases=500_000, **options):
    run = Prediction("default", Options(**options))
    report = sites.SiteReport(run, "default", ["input"])
    list(report.listed(read_sequences(source, batch_bases=batch_bases, summary=run.summary.read)))
    return report


@pytest.mark.parametrize(("flags", "keywords"), LISTINGS)
@pytest.mark.parametrize("model", MODELS)
def test_the_table_is_the_library_s_for_every_listing(report, model, flags, keywords):
    window = random_rna(20) + "U" + random_rna(20, 1)
    records = {"phe": PHE, "ser": SER, "half": PHE[:34], "other": random_rna(300), "window": window}
    if "centre" in keywords:
        records = {"window": window, "in-trna": PHE[:33], "whole": PHE[:65]}
    page = report(records, *flags, "--model", model)
    listed = table(part(page, "sites"))
    assert listed == as_text(
        dihydro.predict(records, model=model, **keywords).with_columns(organism=pl.lit("in.fa")), listed
    )
    assert {"sequence_id", "position", "score", "call"} <= set(listed[0])
    assert len(drawings(part(page, "tracks"))) == (0 if "centre" in keywords else 2)
    assert ("makes many false calls" in words(page)) == (model != "default" and "centre" not in keywords)
    assert f"Model {model}" in words(page)
    assert " ".join(["--lineage auto --strand both", *flags, "Version dihydro"]) in words(page)
    assert not re.search(r'(src|href)="(?!#|data:)|url\(|@import| style=', page)


def test_identical_sequences_are_folded(report):
    page = report({"a": PHE, "b": SER, "c": PHE.lower().replace("u", "t"), "d": PHE})
    assert page.count('<figure id="trna-') == 2
    assert re.search("3 identical copies .* a c d ", words(part(page, "cloverleaves")))


def test_the_heat_map_tells_a_uridine_from_another_base_and_from_none(report):
    records = {"phe": PHE, "half": PHE[:34]}
    phe, half = cells(part(report(records), "heat-map"))
    score = dict(
        dihydro.predict(records, all_sites=True).filter(sequence_id="phe")["sprinzl", "score"].rows()
    )
    assert phe[:2] + phe[4:7] == ["Phe-GAA", "phe", "G", "–", "–"]
    assert [float(phe[at].lstrip("<>")) for at in (2, 3, 7)] == pytest.approx(
        [score[label] for label in ("16", "17", "47")], abs=0.011
    )
    assert half[:2] + half[4:8] == ["fragment", "half", "G", "–", "–", "?"]


def test_the_heat_map_names_the_calls_that_have_no_column(report):
    called = dihydro.predict(SER, model="irnad-xgboost")["sprinzl"]
    elsewhere = [label for label in called if label not in ("16", "17", "20", "20a", "20b", "47")]
    (row,) = cells(part(report({"ser": SER}, "--model", "irnad-xgboost"), "heat-map"))
    assert row[8].replace(" ", "").split(",") == [f"D{label}" for label in elsewhere] != []


def test_a_knock_out_is_named_on_every_figure(report):
    page = report({f"lys{n}": LYS for n in range(10)}, "--lineage", "cytosol", "--without", "dus2")
    assert "A knock-out of Dus2." in words(page) and "takes away 10 calls" in words(page)
    assert "20 Dus2 KO D in 0 of 10 with U: knocked out" in words(part(page, "overview"))
    key, drawing = map(texts, drawings(part(page, "cloverleaves")))
    assert {"eukaryote · without Dus2", "U20 KO"} <= set(drawing) and key[-1].startswith("KO:")
    assert cells(part(page, "heat-map"))[0][4] == "KO"
    assert "model default, without Dus2." in page and "--without Dus2" in words(page)


def test_the_options_are_spelled_as_the_command_takes_them(report):
    flags = [
        "--context",
        "trna,other",
        "--enzymes",
        "none",
        "--organism-from",
        "'(p|q)h'",
        "--skip-bad-inputs",
    ]
    page = report({"phe": PHE}, *(flag.strip("'") for flag in flags))
    assert " ".join(flags) in words(part(page, "run"))
    assert "called D in whole tRNAs and other RNA" in words(part(page, "sites"))


def test_every_view_has_only_the_middle_base_s_call(report):
    page = report({"window": PHE[:33]}, "--centre", "--lineage", "cytosol")  # U16 is a D too
    _, drawing = map(texts, drawings(part(page, "cloverleaves")))
    assert "1 called D" in words(page) and [text for text in drawing if text[0] == "D"] == ["D", "D17"]
    assert "only the centre is scored" in drawing[2]
    assert cells(part(page, "heat-map"))[0][2] == "U" and "U not scored" in words(part(page, "heat-map"))


def test_genes_are_shown_as_what_they_are(report, tmp_path):
    spliced = PHE[:37] + random_rna(2500, 1) + PHE[37:73]
    middle = random_rna(167) + SER[:82] + random_rna(118, 2) + spliced + random_rna(3200, 3)
    circle = LYS[40:73] + middle + LYS[:40]
    features = [
        "pseudogenic_tRNA\t201\t282\t.\t+\t.\tID=a;Name=decayed;pseudo=true",
        "tRNA\t401\t2973\t.\t+\t.\tID=b;Name=trnF",
        "exon\t401\t437\t.\t+\t.\tParent=b",
        "exon\t2938\t2973\t.\t+\t.\tParent=b",
        "tRNA\t6174\t6246\t.\t+\t.\tID=c;Name=trnK",
    ]
    lines = ["region\t1\t6213\t.\t+\t.\tID=c1;Is_circular=true", *features]
    (tmp_path / "a.gff3").write_text("##gff-version 3\n" + "".join(f"c1\t.\t{line}\n" for line in lines))
    page = report({"c1": circle}, "--annotation", tmp_path / "a.gff3")
    _, pseudogene, long_intron, across = map(texts, drawings(part(page, "cloverleaves")))
    assert pseudogene[:2] == ["tRNA-Ser-AGA pseudogene", "decayed"] and "D" not in pseudogene
    assert "intron, 2,500 nt" in long_intron
    assert across[1:4] == ["trnK", "eukaryote · across the origin", "c1:6174-33(+)"]
    assert [row[0] for row in cells(part(page, "heat-map"))] == ["Phe-GAA", "Lys-UUU"]
    assert "no rows: 1 here" in words(page) and "2 tRNAs and 1 pseudogene" in words(page)
    (track,) = drawings(part(page, "tracks"))
    boxes = [box[0].text for box in track.iter(f"{SVG}rect") if len(box)]
    assert boxes.count("trnK: tRNA-Lys-UUU, 6,174 to 33") == 2


def test_isotypes_and_missing_arms_are_named(report, trnas):
    page = report({"initiator": INITIATOR, "armless": trnas["human-mt-Ser"]})
    _, initiator, armless = map(texts, drawings(part(page, "cloverleaves")))
    assert (initiator[0], armless[2]) == ("tRNA-iMet-CAU", "mitochondrion · no D-arm")
    row = table(part(page, "sites"))[0]
    assert (row["_isoacceptor"], row["isotype"], row["trna"]) == ("iMet-CAU", "iMet", "Met-CAU")


def test_a_gene_has_one_name_and_one_isotype_in_every_download(tmp_path, capsys):
    source = write_fasta(tmp_path / "in.fa", {"c;1": random_rna(300) + INITIATOR + random_rna(300, 1)})

    def written(command, format):
        assert main([command, str(source), "--format", format]) == 0
        return capsys.readouterr().out

    gene = "c;1_301_iMet-CAU"
    assert written("trnas", "bed").split("\t")[3] == gene
    assert "Name=c%3B1_301_iMet-CAU;" in written("trnas", "gff3")
    assert written("predict", "bed").split("\t")[3].startswith("iMet-CAU:D")
    assert written("predict", "fasta").startswith(f">{gene} tRNA-iMet-CAU ")
    assert texts(drawings(dihydro.number_trnas(source)[0].svg())[0])[:2] == ["tRNA-iMet-CAU", gene]


def test_a_track_has_the_scores_that_the_default_listing_skips(report):
    records = {"mrna": random_rna(400), "precursor": random_rna(300, 1) + PHE + random_rna(300, 2)}
    other = dihydro.predict(records, all_sites=True).filter(context="other")
    tracks = gathered(records).tracks.tracks()
    assert [
        (track.id, *site) for track in tracks for site in zip(track.positions, track.scores, strict=True)
    ] == other.select("sequence_id", "position", "score").rows()
    assert [[(t.start, t.end, t.strand) for t in each.trnas] for each in tracks] == [[], [(301, 376, "+")]]
    assert "The evidence here is weak" in words(report(records))


def test_a_track_keeps_genes_clear_of_the_scores_and_strands_apart(report):
    contig = random_rna(200) + PHE + random_rna(200, 1) + other_strand(LYS) + random_rna(200, 2)
    section = part(report({"contig": contig}), "tracks")
    (track,) = drawings(section)
    plus, minus = (float(box.get("y")) for box in track.iter(f"{SVG}rect") if len(box))
    assert max(float(dot.get("cy")) for dot in track.iter(f"{SVG}circle")) < plus < minus
    titles = {"Probability of D, + strand", "Position in the record (nt)", "tRNAs, − strand"}
    assert titles <= set(texts(track))
    assert "uridines of the opposite strand" in words(section)


@pytest.mark.parametrize("bases", ["A", "U", "NNNN", "ACG" * 40, "U" * 50_000], ids=len)
@pytest.mark.parametrize("model", ["default", "irnad-xgboost"])
def test_odd_records_give_a_report(report, bases, model):
    assert " 2 records" in words(report({"empty": "", "odd": bases}, "--model", model))


def test_what_is_left_out_is_said_in_its_place(report, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROWS", 10)
    monkeypatch.setattr(sites, "MAX_TRACKS", 2)
    for name, limit in [("MAX_CLOVERLEAVES", 1), ("MAX_NAMES", 2), ("LEAST_NAMES", 1)]:
        monkeypatch.setattr(distinct, name, limit)
    records = (
        {"half": PHE[:34]}
        | {f"phe{n}": PHE for n in range(5)}
        | {"worse": f"GA{PHE[2:]}", "long": random_rna(60_000)}
    )
    records |= {f"rna{n}": random_rna(200, n) for n in range(6)} | {"no-trna": "ACG" * 25}
    page, every = report(records, "--all"), dihydro.predict(records, all_sites=True)
    assert sorted(float(row["score"]) for row in table(part(page, "sites"))) == sorted(every["score"])[-10:]
    for place, said in [
        ("sites", f"the 10 highest scores of the {len(every):,} sites"),
        ("cloverleaves", "leaves out 1 tRNA and 1 fragment."),
        ("heat-map", "leaves out 1 tRNA and 1 fragment."),
        ("cloverleaves", "phe0 phe1 and 3 more"),
        (
            "cloverleaves",
            "1 record of a tRNA’s size (50 to 150 bases), so there is no cloverleaf of no-trna.",
        ),
        ("tracks", "Of 7 other RNAs, the 2 with the highest"),
        ("tracks", "1 record longer than 50,000 bases"),
    ]:
        assert said in words(part(page, place))
    assert 'left-out"' not in report({"phe": PHE, "ser": PHE}, "--top", "3")


def test_the_report_does_not_depend_on_where_batches_are_cut():
    genome = "".join(random_rna(9_000, n) + (PHE, SER)[n % 2] for n in range(16))
    records = {"chr": genome} | {f"rna{n}": random_rna(900, n) for n in range(30)}
    whole, cut = (gathered(records, size, top=300).body() for size in (500_000, 9_050))
    assert "16 tRNAs" in words(whole)
    assert whole.splitlines() == cut.splitlines()


def test_with_more_isoacceptors_than_room_the_highest_scores_are_drawn(monkeypatch):
    monkeypatch.setattr(distinct, "MAX_CLOVERLEAVES", 2)
    genes = enumerate([INITIATOR, PHE, SER, LYS] * 3)
    records = {f"g{number}": random_rna(4_000, number) + gene for number, gene in genes}
    best = dihydro.predict(records, all_sites=True).group_by("trna").agg(pl.max("score")).top_k(2, by="score")
    for size in (500_000, 9_050):
        kept = gathered(records, size).distinct
        assert {(each.trna.name, each.count) for each in kept.groups()} == {
            (f"tRNA-{name}", 3) for name in best["trna"]
        }
        assert kept.left_out() == {"tRNA": 6}


def test_real_inputs_give_reports_of_bounded_size(shared, tmp_path):
    for pattern, limit, said in [
        ("inputs/trnas/hg38*", 2_000_000, "454 tRNAs"),
        ("inputs/yeast/*", 1_000_000, "other RNAs, the 12 that come first have a score track"),
        ("data/mitogenomes/*", 3_500_000, "Dihydrouridine in 38 files"),
    ]:
        page = run_report(tmp_path, "predict", *shared.glob(pattern))
        assert page.stat().st_size < limit
        assert said in words(page.read_text("utf-8"))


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
        "species_together": {"all": row | {"tp": 40}},
    }
    model = with_metadata(tmp_path, {"cross_validation": measured})
    said = words(report({"phe": PHE}, *model, "--lineage", "bacteria"))
    assert (
        "bacteria 1 50 90% (90 of 100) 75% (90 of 120) 0.79 archaea 0 7 none is known none was made –" in said
    )
    said = words(report({"phe": PHE}, *model))
    assert "all 1 50 50% (10 of 20) 25% (10 of 40)" in said
    assert "not measured on the lineage eukaryote" in said
    many = {f"phe{n}": PHE for n in range(10)}
    assert re.search("judged together.* all 10 50 80% ", words(report(many, *model)))
    assert re.search("judged alone.* all 10 50 50% ", words(report(many, *model, "--lineage", "each")))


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
    assert list(dict.fromkeys(row["sequence_id"] for row in table(part(page, "sites")))) == names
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
