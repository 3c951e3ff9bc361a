"""Names of organisms, dihydro's own FASTA, and runs over many files of which some are bad."""

import gzip
import io
import random

import polars as pl
import pytest
from Bio import SeqIO

from dihydro.errors import InputError, UsageError
from dihydro.formats import text
from dihydro.formats.reader import ReadSummary, read_sequences
from dihydro.formats.sources import read_input_list

GENBANK = """LOCUS       x 8 bp DNA
VERSION     x.1
SOURCE      a bacterium
  ORGANISM  Salmonella enterica subsp. enterica serovar Typhimurium str.
            LT2
            Bacteria; Pseudomonadota.
ORIGIN
        1 acgtacgt
//
"""
EMBL = """ID   x; SV 1; linear; genomic DNA; STD; HUM; 8 BP.
XX
OS   Homo sapiens (human)
FH   Key             Location/Qualifiers
FT   source          1..8
FT                   /organism="Homo sapiens"
SQ   Sequence 8 BP;
     acgtacgt         8
//
"""


def described(source, **options):
    """The sequence, organism and lineage of each record."""
    return [
        (batch.sequence(record), batch.organisms.get(record), batch.lineages.get(record))
        for batch in read_sequences(source, **options)
        for record in range(len(batch))
    ]


def organisms(source, **options):
    return [organism for _, organism, _ in described(source, **options)]


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("Homo_sapiens_tRNA-Ala-AGC-1-1 (tRNAscan-SE ID: chr6.trna116) Ala (AGC) 72 bp", "Homo sapiens"),
        ("Homo_sapiens_mito_tRNA-Ala-TGC-1-1", "Homo sapiens"),
        ("Homo_sapiens_nmt-tRNA-Gln-TTG-1-1", "Homo sapiens"),
        ("Homo_sapiens_tRX-Und-NNN-1-1", "Homo sapiens"),
        ("Homo_sapiens_chr6.trna95-AlaAGC (58249908-58249836)", "Homo sapiens"),
        ("mtdbD00000534|Homo_sapiens|9606|Ala|TGC", "Homo sapiens"),
        ("Bacillus_subtilis_str_168_tRNA-fMet-CAT-1-3", "Bacillus subtilis str 168"),
        ("x [gene=trnF] [organism=Zea  mays] [strain=B73]", "Zea mays"),
        ("x [organism=[Clostridium] scindens] [strain=A]", "[Clostridium] scindens"),
        ("Homo_sapiens_tRNA-Ala-AGC-1-1 [organism=Pan paniscus]", "Pan paniscus"),
        ("id:1|Name:tdbR1|Subtype:Ala|Species:Escherichia coli", "Escherichia coli"),
        (" tRNA | Ala | VGC | Escherichia coli | prokaryotic cytosol", "Escherichia coli"),
        ("x [organism=unknown]", None),
        ("mito-tRNA-Gln-TTG-1-1", None),
        ("Yeast_mito_tRNA-Gln-TTG-1-1", None),
        ("gi|15282445|ref|NC_000918.1| Aquifex aeolicus", None),
    ],
)
def test_a_header_names_its_organism(header, name):
    fasta = f">{header}\nACGU\n"
    assert organisms(fasta) == [name]
    if not header.startswith(("id:", " ")):
        assert organisms(SeqIO.parse(io.StringIO(fasta), "fasta")) == [name]


def test_flat_files_name_their_organisms():
    salmonella = "Salmonella enterica subsp. enterica serovar Typhimurium str. LT2"
    assert described(GENBANK) == [("ACGUACGU", salmonella, "bacteria")]
    assert organisms(EMBL) == organisms(SeqIO.read(io.StringIO(EMBL), "embl")) == ["Homo sapiens"]
    assert organisms(GENBANK.replace(salmonella[:-4] + "\n            LT2", ".")) == [None]


@pytest.mark.parametrize("column", ["species", "Organism"])
def test_a_table_names_its_organisms(column):
    frame = pl.DataFrame({"sequence": ["ACGUA"] * 4, column: ["Zea mays", None, "NA", " Zea\u00a0 mays"]})
    assert organisms(frame) == organisms(frame.write_csv()) == ["Zea mays", None, None, "Zea mays"]


def test_real_files_of_one_species_agree_on_its_name(shared):
    files = ["genomes/human/hg38-tRNAs-all.fa", "inputs/genes/hg38-mitotRNAs.fa"]
    files.append("data/mitogenomes/Homo_sapiens_mitochondrion.gb")
    spike_in = "Escherichia coli str K 12 substr MG1655"
    assert set(organisms([shared / name for name in files])) == {"Homo sapiens", spike_in}


@pytest.mark.parametrize(
    ("source", "pattern", "names"),
    [
        (">a sp=A b [organism=X]\nAC\n>b [organism=X]\nAC\n>c\nAC\n", r"sp=(\w \w)", ["A b", "X", None]),
        (">GCF_1\nAC\n>GCF_2\r\nAC\n", ".+$", ["GCF_1", "GCF_2"]),
        ("@r1 barcode=7\nAC\n+\nII\n", r"barcode=\d+", ["barcode=7"]),
        (">id:1|Name:tdbR1|Type:tRNA|Species:Zea mays\nACD\n", r"Species:(\w+)", ["Zea"]),
        (GENBANK, r"^\w", ["x"]),
        ({"E. coli 1": "AC", "yeast 1": "AC"}, r"(.*) \d", ["E. coli", "yeast"]),
        ("id,sequence,species\nA_1,ACGUA,X\n", "[^_]+", ["A"]),
        ("ACGU\n>A_1\nACGU\n", "[^_]+", [None, "A"]),
    ],
)
def test_a_pattern_names_the_organism(source, pattern, names):
    assert organisms(source, organism_from=pattern) == names


@pytest.mark.parametrize(("pattern", "words"), [("(a", "no regular expression"), ("^>", "searched as 'a b'")])
def test_a_useless_pattern_is_refused(pattern, words):
    with pytest.raises(UsageError, match=words):
        organisms(">a b\nACGU\n", organism_from=pattern)


OURS_AND_OTHERS = [
    (">a tRNA-Phe-GAA eukaryote\nAGDD.\nGD\n", ("AGUUNGU", None, "cytosol")),
    (">b tRNA fragment plastid [organism=run[1.fa]\nD.TNA\n", ("UNUNA", "run[1.fa", "plastid")),
    (">c tRNA-Ile2-CAU [organism=Zea mays]\nAGD\n", ("AGU", "Zea mays", None)),
    (">d tRNA-Phe-GAA\nAGDD.\nGD\n", ("AGNNGN", None, None)),
    (">e tRNA-Phe-GAA fragment\n..AD\n", ("AN", None, None)),
    (">f tRNA of bacteria\n.\n", ("", None, None)),
]


@pytest.mark.parametrize("chunk_bytes", [7, 64, 1 << 19])
def test_our_fasta_keeps_its_alphabet_among_other_records(chunk_bytes, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", chunk_bytes)
    fasta, expected = zip(*random.Random(chunk_bytes).choices(OURS_AND_OTHERS, k=60), strict=True)
    assert described("".join(fasta), batch_bases=20) == list(expected)


def test_bad_files_are_skipped_as_if_they_had_not_been_named(saved, tmp_path, records):
    long = ">long\n" + "ACGUN" * 300_000 + "\n"
    bad = {
        saved("", "empty.fa"): "no sequence or anything else found: the file is empty",
        tmp_path / "missing.fa": "no such file",
        saved(gzip.compress(long.encode())[:-9], "cut.gz"): "the archive is truncated",
        saved(b"\x89PNG\0\0", "gel.png"): "this is a binary file",
        saved(f"ACGU\nACGU\n{long}>late\nAC!U\n", "late.fa"): "line 6: '!' is no base",
    }
    good = [saved(">a\nACGUN\n>b\n", "first.fa"), saved("GGCU", "second.fa")]
    summary, clean = ReadSummary(), ReadSummary()
    found = records([good[0], *bad, good[1], *bad], summary=summary, skip_bad_inputs=True)
    assert found == records(good, summary=clean) == [("a", "ACGUN"), ("b", ""), ("sequence_3", "GGCU")]
    assert (summary.records, summary.bases, summary.notes()) == (3, 9, clean.notes())
    assert [each.number for each in summary.skipped] == [1, 2, 3, 4, 5, 7, 8, 9, 10, 11]
    for reason, start in zip(summary.skipped.values(), 2 * [*bad.values()], strict=True):
        assert reason.startswith(start)
    assert [len(batch) for batch in read_sequences(list(bad), skip_bad_inputs=True)] == [0]


def test_only_some_notes_are_warnings(records):
    summary = ReadSummary()
    records([">a\nACGN\n>b\n", ">a\nACGU\n"], summary=summary)
    assert (len(summary.notes()), summary.warnings()) == (3, ["1 empty record."])


def test_a_list_of_inputs_is_read_as_windows_saves_it(saved):
    listed = '# genomes\r\n\r\na b.fa \r\n"c.fa"'.encode("utf-16")
    assert list(map(str, read_input_list(saved(listed)))) == ["a b.fa", "c.fa"]
    for mistake in ("\n", ">a\nACGU\n"):
        with pytest.raises(InputError, match="no list of files"):
            read_input_list(saved(mistake))
