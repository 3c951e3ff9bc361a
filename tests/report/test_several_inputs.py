import pytest

import dihydro
from dihydro.report import organisms
from dihydro.report.gathered import distinct
from tests.report.pages import LYS, PHE, SER, cells, part, random_rna, run_report, table, words, write_fasta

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
    lys, phe, ser = cells(part(page, "organisms"))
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
    assert not part(report({"one.fa": {"p": PHE}, "none.fa": {"r": random_rna(300)}}), "organisms")


def test_a_large_file_leaves_room_for_the_others(report, monkeypatch):
    monkeypatch.setattr(distinct, "MAX_CLOVERLEAVES", 5)
    monkeypatch.setattr(organisms, "MAX_ORGANISMS", 2)
    many = {f"v{at}": f"{PHE[:at]}A{PHE[at + 1 :]}" for at in (15, 16, 19, 31, 44, 46)}
    page = report({"many.fa": many, "more.fa": many, "one.fa": {"k": LYS}}, "--lineage", "cytosol")
    assert [row[1] for row in cells(part(page, "heat-map"))] == ["v15", "v16", "v15", "v16", "k"]
    assert "shared among the files, which leaves out 8 tRNAs" in words(page)
    assert "no room for 1 more organism" in words(part(page, "organisms"))


def test_a_fifth_organism_does_not_stand_alone(report):
    page = report({f"{number}.fa": {"p": PHE} for number in range(5)})
    tables = part(page, "organisms").split("<thead>")[1:]
    assert [each.count(".fa</th>") for each in tables] == [3, 2]


def test_a_genome_s_overview_agrees_with_the_tables(shared, tmp_path):
    (genome,) = shared.glob("inputs/ecoli/*.fna.gz")
    said = words(
        part(run_report(tmp_path, "predict", genome, "--lineage", "bacteria").read_text(), "overview")
    )
    assert "Bacteria : 86 tRNAs" in said
    for isotype, count in dihydro.find_trnas(genome, lineage="bacteria")["isotype"].value_counts().rows():
        assert f" {isotype} {count} " in said
    calls = dihydro.predict(genome, lineage="bacteria")
    for (label, enzyme), own in calls.drop_nulls("enzyme").group_by("sprinzl", "enzyme"):
        assert f" {label} {enzyme} D in {len(own)} of " in said


def test_mitochondria_are_compared_with_mitochondria(shared, tmp_path):
    files = sorted(shared.glob("inputs/trnas/*mito-and-nuclear*"))
    page = run_report(tmp_path, "predict", *files, "--lineage", "eukaryote").read_text()
    nuclear, mitochondrial = map(words, part(page, "organisms").split("<thead>")[1:3])
    assert "eukaryote eukaryote tRNA" in nuclear and "mitochondrion mitochondrion tRNA" in mitochondrial
