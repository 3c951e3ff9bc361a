import csv

import pytest

from dihydro.errors import InputError
from dihydro.formats.sequences.modomics import parent_bases, read_modomics
from dihydro.formats.tables.labelled import read_labelled

HEADER = (
    ">id:{}|Name:{}|SOterm:SO:0000254|Type:tRNA|Subtype:Ala|Feature:|GC|Cellular_Localization:{}|Species:{}\n"
)
COLI = HEADER.format(1, "tdbR1", "prokaryotic cytosol", "Escherichia coli")


def test_parents_equal_the_code_table_of_2023(shared):
    with (shared / "data/modomics/modomicscodes.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    # The table gives the unknown base as A, and one row of W the parent "QtRNA".
    exceptions = {".": "N", "W": "G"}
    for column in "RNAMods code (2023)", "Old RNAMods code (old)":
        for symbol, parent in [(row[column], row["Reference NucleoBase"]) for row in rows if row[column]]:
            assert parent_bases(symbol) == exceptions.get(
                symbol, {"X": "N", "QtRNA": "G"}.get(parent, parent)
            )


def test_parents_equal_the_old_code_table(shared):
    lines = (shared / "data/modomics-aligned/modifications").read_text(encoding="utf-8").splitlines()[1:]
    pairs = [line.split("\t")[2:] for line in lines]
    plain = [(parent, symbol) for parent, symbol in pairs if parent in tuple("ACGU")]
    assert len(plain) > 130
    assert [parent_bases(symbol) for _, symbol in plain] == [parent for parent, _ in plain]


def test_symbols_that_look_like_something_else(saved):
    (record,) = read_modomics(saved(COLI + "-G>TNVK.㑆--D7\n"))
    assert (record.sequence, record.d_positions, record.modified) == ("GCUUUGNNUG", [9], 8)
    assert (record.fields["Feature"], record.fields["SOterm"]) == ("|GC", "SO:0000254")
    assert (record.species, record.lineage, record.amino_acid) == ("Escherichia coli", "bacteria", "Ala")


def test_a_wrapped_line_may_begin_with_any_symbol(saved, records):
    text = "; a comment\n" + COLI + ";GCCGUGAUC\n>AUGGCAUGC\n;another\n4AG\n>CA\n"
    assert [sequence for _, sequence in records(saved(text))] == ["GGCCGUGAUCCAUGGCAUGCUAGCCA"]


def test_short_headers_and_position_numbers(records):
    found = records(">A\n1 GGGGCUA4AG 7UC 13\n>C\nDD\n", alphabet="modomics")
    assert found == [("A", "GGGGCUAUAGGUC"), ("C", "UU")]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (COLI + "ACGU\n>plain\nACGTN\n", 3, "alphabet is unclear"),
        (COLI + "ACGU" + COLI, 2, "glued"),
        (COLI.encode() + "ACGU°\n".encode("cp1252"), 2, "UTF-8"),
        (COLI + "MEEPQSDPSVEPPLSQETFSDLWKLLPEN\n", 2, "protein"),
    ],
)
def test_refusals(text, line, cause, saved, records):
    with pytest.raises(InputError, match=cause) as caught:
        records(saved(text))
    assert caught.value.line == line


def test_training_leaves_out_partial_maps_and_works_out_lineages(saved):
    headers = [
        ("tdbR1", "prokaryotic cytosol", "Escherichia coli"),
        ("mine", "Cytoplasm", "Escherichia coli"),
        ("4JYZ_B", "Cytoplasm", "Escherichia coli"),
        ("tdbR2", "prokaryotic cytosol", "Haloferax volcanii"),
        ("tdbR3", "Mitochondrion", "Homo sapiens"),
        ("tdbR4", "prokaryotic cytosol", "Enterobacteria phage T4"),
    ]
    remarks = []
    table = read_labelled(
        saved("".join(HEADER.format(i, *h) + "GDP\n" for i, h in enumerate(headers))), remarks
    )
    assert table["lineage"].to_list() == ["bacteria", "bacteria", "archaea", "mitochondrion", None]
    assert table.row(1)[:3] == ("modomics_1", "GUU", [2])
    assert "left out 1 record " in remarks[0]


def test_real_records_give_the_reference_molecules(shared):
    table = read_labelled(shared / "data/modomics/modified_tRNA_all_all_rna_sequences.fasta")
    ours = {row["id"]: row for row in table.to_dicts()}
    with (shared / "reference/whole-trna.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            assert [ours[row["id"]][key] for key in ("sequence", "species", "lineage")] == [
                row[key] for key in ("sequence", "species", "lineage")
            ]
            assert set(map(str, ours[row["id"]]["d_positions"])) <= set(row["d_positions"].split(","))


def test_the_aligned_file_keeps_its_columns(shared):
    first = read_modomics(shared / "data/modomics-aligned/modomics")[0]
    assert (len(parent_bases(first.symbols)), len(first.sequence), first.d_positions) == (99, 76, [17])
    assert (first.species, first.lineage, first.amino_acid) == ("Escherichia coli", "bacteria", "Ala")
