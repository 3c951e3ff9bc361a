"""Several organisms in a file or a run, and the table of organisms."""

import io
from pathlib import Path

import polars as pl
import pytest
from Bio import SeqIO

import dihydro
from dihydro.cli.main import main

SETS = {
    "coli": "ecoliK12MG1655-tRNAs.fa",
    "subtilis": "baciSubt2-mature-tRNAs.fa",
    "yeast": "sacCer-mito-and-nuclear-tRNAs.fa",
}
SCORED = ["position", "lineage", "enzyme", "score"]


@pytest.fixture(scope="module")
def sequences(shared):
    folder = shared / "inputs/trnas"
    return {
        name: [str(each.seq) for each in SeqIO.parse(folder / file, "fasta")] for name, file in SETS.items()
    }


def write(path, records):
    path.write_text("".join(f">{header}\n{bases}\n" for header, bases in records))
    return path


@pytest.mark.parametrize(
    ("header", "pattern"),
    [("t{n} [organism={name}]", None), ("{name}|t{n}", r"(\w+)\|")],
    ids=["tag", "pattern"],
)
def test_with_names_a_mixed_file_equals_a_file_for_each(sequences, tmp_path, header, pattern):
    records = [(n, name, bases) for name, some in sequences.items() for n, bases in enumerate(some)]
    interleaved = [(header.format(n=n, name=name), bases) for n, name, bases in sorted(records)]
    mixed = dihydro.predict(write(tmp_path / "mixed.fa", interleaved), organism_from=pattern, min_score=0.01)
    for name, some in sequences.items():
        assert mixed.filter(organism=name)[SCORED].equals(dihydro.predict(some, min_score=0.01)[SCORED])


def test_only_a_pattern_joins_the_records_of_several_files(sequences, tmp_path):
    halves = [
        write(
            tmp_path / f"{half}.fa", [("t [organism=B]", bases) for bases in sequences["subtilis"][half::2]]
        )
        for half in (0, 1)
    ]
    assert dihydro.organisms(halves).select("organism", "trnas").rows() == [("B", 43), ("B", 43)]
    joined = dihydro.organisms(halves, organism_from="=(.)")
    assert joined.drop("organism", "source").equals(
        dihydro.organisms(sequences["subtilis"]).drop("organism", "source")
    )


def test_our_fasta_of_many_organisms_has_the_same_calls_when_read_back(shared, tmp_path):
    genomes = sorted(shared.glob("data/mitogenomes/*.gb"))[::3]
    assert main(["predict", *map(str, genomes), "-o", str(tmp_path / "all.fa")]) == 0
    first, again = (
        dihydro.predict(source).select("organism", "gene", "mature_position")
        for source in (genomes, tmp_path / "all.fa")
    )
    assert len(first) > 10
    assert set(again.drop("gene").rows()) == set(first.drop("gene").rows())
    assert len(again) == len(first)


def test_the_table_counts_what_predict_lists(shared):
    files = [shared / "inputs/trnas" / name for name in SETS.values()]
    table, sites = dihydro.organisms(files), dihydro.predict(files, all_sites=True, context="trna,fragment")
    assert table.columns == [
        "organism", "source", "lineage", "trnas", "DusA", "DusB", "DusC", "dus_genes", "D16", "U16", "D17",
        "U17", "D20", "U20", "D20a", "U20a", "D20b", "U20b", "D47", "U47", "note",
    ]  # fmt: skip
    assert table["lineage"].to_list() == ["bacteria", "bacteria", "eukaryote", "mitochondrion"]
    for row in table.iter_rows(named=True):
        its_sites = sites.filter(organism=row["organism"], lineage=row["lineage"])
        assert row["trnas"] == its_sites["gene"].n_unique()
        for label in "16", "17", "20", "20a", "20b", "47":
            at = its_sites.filter(sprinzl=label)
            assert (row[f"D{label}"], row[f"U{label}"]) == (len(at.filter(call="D")), len(at))


def test_every_listed_file_has_a_row(trnas, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("folder").mkdir()
    write(Path("folder/one.fa"), [("a", trnas["human-mt-Ser"])])
    write(Path("none.fa"), [("a", "ACGU" * 20)])
    write(Path("half.fa"), [("a", trnas["yeast-Phe"]), ("b", "ACG!")])
    Path("empty.fa").touch()
    Path("list.txt").write_text("empty.fa\r\nfolder/one.fa\r\n\r\nmissing.fa\r\nhalf.fa\r\n")
    assert main(["organisms", "none.fa", "--inputs-from", "list.txt"]) == 1
    assert "empty.fa" in capfd.readouterr().err

    assert main(["organisms", "none.fa", "--inputs-from", "list.txt", "--skip-bad-inputs"]) == 0
    out, err = capfd.readouterr()
    table = pl.read_csv(io.StringIO(out), separator="\t", quote_char=None)
    assert table.select("organism", "trnas", "D20").rows() == [
        ("none.fa", 0, 0), ("empty.fa", None, None), ("one.fa", 1, 0), ("missing.fa", None, None),
        ("half.fa", None, None),
    ]  # fmt: skip
    assert "'!'" in table["note"][-1]
    assert err.count("Skipped") == 3
    with pytest.warns(dihydro.DihydroWarning, match="Skipped"):
        assert dihydro.predict(["half.fa", "empty.fa"], skip_bad_inputs=True, all_sites=True).is_empty()


@pytest.mark.parametrize("command", ["predict", "trnas", "organisms"])
def test_the_list_of_inputs_is_needed_and_never_overwritten(command, trnas, tmp_path, capfd):
    assert main([command]) == 2
    assert "at least one input" in capfd.readouterr().err
    listing, fasta = tmp_path / "list.txt", write(tmp_path / "a.fa", [("a", trnas["yeast-Phe"])])
    listing.write_text(str(fasta))
    for output in listing, fasta:
        assert main([command, "--inputs-from", str(listing), "--format", "tsv", "-o", str(output)]) != 0
    assert listing.read_text() == str(fasta)


def test_a_skipped_file_may_be_the_annotated_one(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    examples = Path(__file__).parents[2] / "examples"
    contig, others = str(examples / "contig.fa"), str(examples / "trnas.fa")
    Path("genes.bed").write_text("contig\t500\t573\tlysine\t0\t-\n")
    Path("empty.fa").touch()
    options = ["--annotation", "genes.bed", "--skip-bad-inputs"]

    assert main(["organisms", "empty.fa", others, *options]) == 0
    table, summary = capfd.readouterr()
    assert "Skipped: " in table and "trnas.fa\tbacteria\t1" in table
    assert "1 annotated gene left out" in summary and "may be in a file that was skipped" in summary

    assert main(["organisms", contig, "empty.fa", others, *options]) == 0
    assert f"The search was used for {others}." in capfd.readouterr().err


def test_only_archaea_without_calls_are_said_to_get_none(capfd):
    root = Path(__file__).parents[2]
    command = ["predict", str(root / "examples/trnas.fa"), "--lineage", "archaea"]
    learned_archaeal_sites = root / "tests/models/data/version-2-trna.safetensors"
    for model, has_calls in [("default", False), (str(learned_archaeal_sites), True)]:
        assert main([*command, "--model", model]) == 0
        table, summary = capfd.readouterr()
        assert ("\tD\t" in table) == has_calls
        assert ("taken as archaeal" in summary) != has_calls
