import pytest

import dihydro
from dihydro.errors import DihydroWarning
from dihydro.report import organisms
from dihydro.report.gathered import distinct
from dihydro.trna.sprinzl import D_POSITIONS
from tests.report.pages import (
    ECOLI_PHE,
    LYS,
    PHE,
    SER,
    cells,
    drawings,
    part,
    random_rna,
    run_report,
    table,
    texts,
    words,
    write_fasta,
)

PHE_C16 = f"{PHE[:15]}C{PHE[16:]}"


@pytest.fixture
def report(tmp_path):
    def make(files, *options):
        paths = [write_fasta(tmp_path / name, records) for name, records in files.items()]
        return run_report(tmp_path, "predict", *paths, *options).read_text("utf-8")

    return make


def test_two_strains_are_compared_by_isoacceptor_and_position(report):
    wild = {"p1": PHE, "p2": PHE, "k": LYS}
    changed = {"p1": PHE_C16, "p2": PHE_C16, "p3": PHE_C16, "p4": PHE, "k": LYS, "s": SER}
    page = report({"wild.fa": wild, "changed.fa": changed}, "--lineage", "cytosol")
    lys, phe, ser = cells(part(page, "isoacceptors"))
    # How many genes, then 16, 17, 20, 20a, 20b and 47, for each strain; and where they differ.
    assert lys == ["Lys-UUU", *["1", "D", "·", "D", "·", "·", "D"] * 2, ""]
    assert " ".join(phe[:6] + phe[8:13] + phe[-1:]) == "Phe-GAA 2 D D · · 4 25% D · · 16"
    assert ser[:9] == ["Ser-AGA", "0", "", "", "", "", "", "", "1"]


def test_files_are_shown_apart_and_each_has_its_verdict(report):
    page = report({"a/x.fa": {"p": PHE}, "b/x.fa": {"p": PHE}, "none.fa": {"r": random_rna(300)}})
    said = words(part(page, "summary"))
    assert "a/x.fa : taken for eukaryote (1 tRNA). b/x.fa : taken for eukaryote (1 tRNA)." in said
    assert "none.fa : no tRNA was found." in said
    assert page.count('<figure id="trna-') == 2 and "identical copies" not in words(part(page, "heat-map"))
    assert {row["source"] for row in table(part(page, "sites"))} == {"a/x.fa", "b/x.fa"}
    assert [(row[0], row[-1]) for row in cells(part(page, "organisms"))] == [
        ("a/x.fa", ""), ("b/x.fa", ""), ("none.fa", "no tRNA was found"),
    ]  # fmt: skip


def test_where_room_is_short_every_isoacceptor_keeps_its_best_cloverleaf(report, monkeypatch):
    monkeypatch.setattr(distinct, "MAX_CLOVERLEAVES", 5)
    monkeypatch.setattr(organisms, "MAX_ORGANISMS", 2)
    doubtful = {f"v{at}": f"{PHE[:at]}A{PHE[at + 1 :]}" for at in (1, 2, 10, 26, 29, 52)}  # a pair is broken
    files = {"many.fa": doubtful | {"p": PHE, "s": SER}, "more.fa": doubtful | {"q": PHE, "t": SER}}
    page = report(files | {"one.fa": {"half": PHE[:34], "k": LYS}}, "--lineage", "cytosol")
    assert [row[1] for row in cells(part(page, "heat-map"))] == ["p", "s", "q", "t", "k"]
    assert "leaves out 12 tRNAs and 1 fragment" in words(page)
    assert "no room for the last 1 organism" in words(part(page, "organisms"))


def test_one_file_s_organisms_are_told_apart_and_have_their_own_enzymes(report):
    records = {"k [organism=Homo sapiens]": LYS, "f [organism=<i>E. coli</i>]": ECOLI_PHE}
    page = report({"mixed.fa": records}, "--enzymes", "DusB", "--without", "DusB", "--all")
    human, bacterium = cells(part(page, "organisms"))
    assert bacterium[:9] == ["<i>E. coli</i>", "bacteria", "1", "−", "+", "−", "0/1", "·", "KO"]
    assert human[:9] == ["Homo sapiens", "eukaryote", "1", "", "", "", "1/1", "·", "1/1"]
    assert "Its enzymes were stated: DusB." in words(part(page, "summary")) and "<i>" not in page
    _, lysine, phenylalanine = map(texts, drawings(part(page, "cloverleaves")))
    assert (lysine[2], phenylalanine[2]) == ("eukaryote", "bacteria · without DusB")
    lost = [row for row in table(part(page, "sites")) if row["_knocked_out"]]
    assert ("f", "20", "DusB") in [(row["sequence_id"], row["sprinzl"], row["_knocked_out"]) for row in lost]
    assert {row["organism"] for row in lost} == {"<i>E. coli</i>"}


def test_strains_of_one_name_are_told_apart_by_their_files(report):
    records = {"f [organism=E. coli]": ECOLI_PHE}
    page = report({"a.fa": records, "b.fa": records})
    assert [row[:2] for row in cells(part(page, "organisms"))] == [["E. coli", "a.fa"], ["E. coli", "b.fa"]]
    assert "E. coli in b.fa : taken for bacteria (1 tRNA). Its enzymes were guessed" in words(page)


def test_a_skipped_file_keeps_its_row_and_the_others_their_counts(report):
    page = report({"empty.fa": {}, "p.fa": {"p": PHE}, "k.fa": {"k": LYS}}, "--skip-bad-inputs")
    assert "empty.fa : skipped: no sequence" in words(part(page, "summary"))
    assert cells(part(page, "organisms"))[-1][-1].startswith("skipped: no sequence")
    assert [(row[0], row[1], row[8]) for row in cells(part(page, "isoacceptors"))] == [
        ("Lys-UUU", "0", "1"), ("Phe-GAA", "1", "0"),
    ]  # fmt: skip
    assert "skipped" in words(part(report({"empty.fa": {}}, "--skip-bad-inputs"), "summary"))


def test_the_picture_of_organisms_is_their_table(shared, tmp_path):
    folder = shared / "genomes" / "prokaryotes"
    files = [next(folder.glob(f"{genus}*")) for genus in ("Aquifex", "Buchnera", "Methanobrevibacter")]
    page = run_report(tmp_path, "organisms", *files).read_text("utf-8")
    with pytest.warns(DihydroWarning, match="archaeon"):
        expected = dihydro.organisms(files).rows(named=True)
    shown = cells(part(page, "organisms"))
    assert ["".join(row[3:6]) for row in shown] == ["−+−", "−−−", "−+−"]
    for row, wanted in zip(shown, expected, strict=True):
        counts = [f"{wanted[f'D{at}']}/{wanted[f'U{at}']}" if wanted[f"U{at}"] else "·" for at in D_POSITIONS]
        assert row[:3] + row[6:12] == [wanted["organism"], wanted["lineage"], str(wanted["trnas"]), *counts]
        assert (wanted["dus_genes"] or "holds no Dus gene") in words(part(page, "summary"))
    assert "positions unknown" in shown[2][-1] and "nobody knows at which positions" in words(page)


def test_a_genome_s_overview_agrees_with_the_tables(shared, tmp_path):
    (genome,) = shared.glob("inputs/ecoli/*.fna.gz")
    said = words(
        part(run_report(tmp_path, "predict", genome, "--lineage", "bacteria").read_text(), "overview")
    )
    assert "Bacteria : 86 tRNAs" in said
    for isotype, count in dihydro.find_trnas(genome, lineage="bacteria")["isotype"].value_counts().rows():
        assert f" {isotype} {count} " in said
    calls = dihydro.predict(genome, lineage="bacteria")
    for (label, enzyme), group in calls.drop_nulls("enzyme").group_by("sprinzl", "enzyme"):
        assert f" {label} {enzyme} D in {len(group)} of " in said


def test_mitochondria_are_compared_with_mitochondria(shared, tmp_path):
    files = sorted(shared.glob("inputs/trnas/*mito-and-nuclear*"))
    page = run_report(tmp_path, "predict", *files, "--lineage", "eukaryote").read_text()
    nuclear, mitochondrial = map(words, part(page, "isoacceptors").split("<thead>")[1:3])
    assert "eukaryote eukaryote tRNA" in nuclear and "mitochondrion mitochondrion tRNA" in mitochondrial
