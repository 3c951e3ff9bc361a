import gzip
import io
import random
import tracemalloc

import numpy as np
import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from dihydro.errors import InputError, LimitError, UsageError
from dihydro.formats.reader import Reader, ReadSummary, read_sequences
from dihydro.formats.sequences.centres import centre_sites
from dihydro.formats.sequences.fasta import Scanner
from dihydro.formats.sources import File
from dihydro.sequences import MARGIN, UNCUT_BASES, Batch, decode


def test_python_objects(records, saved):
    path = saved(">f\nAAU\n")
    assert records("acg t") == [("sequence_1", "ACGU")]
    assert records(">a b\nACGT") == [("a", "ACGU")]
    assert records({"a b": "AC-GT", 7: Seq("UU"), "e": ""}) == [("a b", "ACGU"), ("7", "UU"), ("e", "")]
    assert records(str(path)) == records(io.StringIO(">f\nAAU")) == records(SeqIO.parse(path, "fasta"))
    mixed = ["GU", path, SeqRecord(Seq("CT"), id="r"), Seq("UA")]
    assert records(mixed) == [("sequence_1", "GU"), ("f", "AAU"), ("r", "CU"), ("sequence_4", "UA")]


@pytest.mark.parametrize(
    "text",
    r"""trnas.fa data trnas cat.gb acgt.txt a/c human-trna-data rna1 DATA ~/t my_very_long_file_name_of_trnas
    GCF_000005845.2_ASM584v2_genomic.fna.gz C:\Users\me\trnas""".split(),  # noqa: SIM905
)
def test_a_mistyped_path_is_never_a_sequence(text, records, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="no such file"):
        records(text)


def test_faults_in_python_objects(records, tmp_path):
    with pytest.raises(InputError, match="protein"):
        records("MEEPQSDPSVEPPLSQETFSDLWKLLPEN")
    with pytest.raises(InputError, match="record 'b': '7'"):
        records({"a": "ACGU\nACGU", "b": "ACG7U"})
    with pytest.raises(InputError, match="record 'a' holds no sequence"):
        records({"a": None})
    with pytest.raises(InputError, match="no sequence"):
        records([])
    with pytest.raises(InputError, match="a folder"):
        records(tmp_path)
    with pytest.raises(UsageError, match="int"):
        records(3)
    with pytest.raises(UsageError, match="alphabet"):
        read_sequences("ACGU", alphabet="dna")


def test_text_is_never_a_path(saved):
    with pytest.raises(InputError, match="'/' is no base"):
        list(read_sequences(bytes(saved(">secret\nACGU\n"))))


def uploaded(content, limit=None):
    reader = Reader("auto", ReadSummary(), max_bytes=limit)
    return reader.read([File(io.BytesIO(content), "upload", "upload")])


def test_a_stream_is_limited_once_decompressed():
    packed = gzip.compress(b">x\n" + b"A" * 3_000_000)
    with pytest.raises(LimitError, match="upload: larger than the limit of 1,000,000"):
        list(uploaded(packed, 1_000_000))


def test_a_workbook_is_limited_once_unpacked(workbook):
    with pytest.raises(LimitError, match="unpacked"):
        list(uploaded(workbook([["sequence"], ["A" * 30_000]]), 20_000))
    for corner in (1_000_000, 100), (0, 16_000):
        with pytest.raises(LimitError, match="columns or"):
            list(uploaded(workbook([["sequence"]], corner=corner)))


def test_summary_counts_oddities_and_drops_nothing(records):
    summary = ReadSummary()
    found = records(">a|1\nU\n>e\n>a|1\nACRYNnU\n>\nGG\n>last", summary=summary)
    assert found == [("a|1", "U"), ("e", ""), ("a|1", "ACNNNNU"), ("sequence_4", "GG"), ("last", "")]
    assert (summary.records, summary.bases) == (5, 10)
    assert [note.split(" (")[0].split(";")[0] for note in summary.notes()] == [
        "2 empty records.",
        "1 repeated id",
        "4 unknown bases",
    ]


def test_lines_without_a_header_are_remarked_on(records):
    summary = ReadSummary()
    records("ACGU\nACGU\n", summary=summary)
    assert "read as one sequence" in summary.notes()[0]


def test_progress_adds_up_to_the_size_on_disk(saved, records):
    path, counts = saved(gzip.compress(b">x\n" + b"ACGU" * 500_000)), []
    records(path, progress=counts.append)
    assert sum(counts) == path.stat().st_size


@pytest.mark.parametrize("batch_bases", [5000, 30_000, 500_000])
def test_batches_cover_each_base_once_and_cut_only_long_records(batch_bases, records):
    rng = random.Random(batch_bases)
    lengths = [
        0,
        1,
        76,
        UNCUT_BASES,
        0,
        UNCUT_BASES + 1,
        3,
        800_000,
        0,
        *rng.choices(range(9000), k=60),
        130_000,
    ]
    expected = [(f"r{i}", "".join(rng.choices("ACGU", k=length))) for i, length in enumerate(lengths)]
    text = "".join(f">{name}\n{sequence}\n" for name, sequence in expected)
    summary = ReadSummary()
    assert records(text, batch_bases=batch_bases, summary=summary) == expected
    assert (summary.records, summary.bases, summary.repeated_ids) == (len(lengths), sum(lengths), 0)
    for batch in read_sequences(text, batch_bases=batch_bases):
        assert len(batch.bases) <= max(batch_bases, UNCUT_BASES) + UNCUT_BASES + 2 * MARGIN
        assert not batch.part or (len(batch) == 1 and len(batch.bases) > UNCUT_BASES)


@pytest.mark.parametrize(
    ("text", "fastq"),
    [
        (">aΨ x\n 1 AC-G 5 T 61\n;c\n\n>  b\nNU\n", False),
        ("@aΨ x\nACGT\n+\n@I\nII\n\n@b\n.U\n+b\n++\n", True),
    ],
)
def test_chunks_may_end_anywhere(text, fastq):
    for size in range(1, len(text)):
        scanner = Scanner("x", fastq=fastq)
        pieces = [scanner.feed(text[start : start + size]) for start in range(0, len(text), size)]
        scanner.finish()
        assert [name for piece in pieces for name in piece.ids] == ["aΨ", "b"]
        assert "".join(decode(piece.bases) for piece in pieces) == "ACGUNU"


class Endless(io.RawIOBase):
    def __init__(self, start, unit, size):
        self.start, self.unit, self.left = start, unit, size

    def read(self, size):
        data, self.start = self.start or self.unit * (min(size, self.left) // len(self.unit)), b""
        self.left -= len(data)
        return data if self.left > 0 else b""


@pytest.mark.parametrize(("start", "unit"), [(b">x\n", b"ACGU"), (b"A", b"CGUA"), (b">x\nU\n>y ", b"word")])
def test_memory_is_flat_on_one_endless_line(start, unit, records):
    records("ACGU")  # compiling is not what is measured
    tracemalloc.start()
    bases = sum(len(batch.bases) for batch in read_sequences(Endless(start, unit, 60_000_000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert bases > 0
    assert peak < 20_000_000


def test_centres():
    batch = Batch.of(["AUA", "", "U", "GGUCC"])
    assert centre_sites(batch).tolist() == [1, 3, 6]
    with pytest.raises(InputError, match="record 'b' has an even length"):
        centre_sites(Batch.of(["AUA", "AUUA"], ["a", "b"]))
    with pytest.raises(InputError, match="record 'b' has C in the middle"):
        centre_sites(Batch.of(["AUA", "ACA"], ["a", "b"]))
    for batch_bases in 1001, 500_000:
        with pytest.raises(LimitError, match="record 'long'"):
            list(map(centre_sites, read_sequences({"long": "U" * 70_001}, batch_bases=batch_bases)))


def test_real_fasta_files_equal_biopython(shared, records):
    paths = [
        *shared.glob("inputs/*/*.f*a"),
        *shared.glob("inputs/*/*.f*a.gz"),
        *shared.glob("data/d*/*.fasta"),
    ]
    assert len(paths) == 14
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
            expected = [(r.id, str(r.seq).upper().replace("T", "U")) for r in SeqIO.parse(file, "fasta")]
        assert records(path) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("data/stack-dhupred/train_D.txt", 488),
        ("data/stack-dhupred/test_D.txt", 122),
        ("data/modomics/modified_tRNA_all_all_rna_sequences.fasta", 949),
        ("data/modomics-aligned/modomics", 715),
        ("inputs/genes/sacCer3-tRNAs.ss.sort", 275),
        ("reference/whole-trna.tsv", 544),
        ("data/modomics/modomicscodes.csv", "is no base"),
        ("data/modomics-aligned/modifications", "not sequences"),
        ("inputs/genes/eschColi_K_12_MG1655-tRNAs.out", "tRNAscan-SE's table"),
        ("inputs/ecoli/GCF_000005845.2_ASM584v2_genomic.gff.gz", "GFF annotation"),
    ],
)
def test_other_real_files_are_read_or_named(name, expected, shared):
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            list(read_sequences(shared / name))
    else:
        lengths = np.concatenate([np.diff(batch.offsets) for batch in read_sequences(shared / name)])
        assert len(lengths) == expected
        assert lengths.min() > 10
