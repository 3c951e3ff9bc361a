import csv
import gzip
import io
import json
import os
import random
import shutil
import subprocess
from urllib.parse import unquote

import numpy as np
import polars as pl
import pytest

from dihydro.errors import InputError, UsageError
from dihydro.formats.annotations.genes import read_annotation
from dihydro.formats.output.writers import FORMATS, format_of, write_stream, write_table
from dihydro.formats.text import read_document

SITES = pl.DataFrame(
    {
        "sequence_id": ["a", "b"],
        "position": [20, 1],
        "strand": ["+", "-"],
        "trna": ["Phe-GAA", None],
        "sprinzl": ["20a", None],
        "score": [0.987654321, 0.00001234567],
        "call": ["D", "U"],
    }
)
TRNAS = pl.DataFrame(
    {
        "sequence_id": ["c", "c", "c"],
        "start": [11, 31, 51],
        "end": [17, 37, 53],
        "strand": ["+", "-", "+"],
        "amino_acid": ["Pro", "Pro", None],
        "anticodon": ["UGG", "UGG", None],
        "score": [61.5, -2.0, 7.0],
        "_exons": [
            [{"start": 11, "end": 13}, {"start": 16, "end": 17}],
            [{"start": 31, "end": 32}, {"start": 35, "end": 37}],
            [{"start": 51, "end": 53}],
        ],
        "_record_length": [60, 60, 60],
    }
)
TABLE_FORMATS = [format for format in FORMATS if format != "fasta"]
HOSTILE = ["<script>", "=1+1", "a;b=c%", "-Seq1", "@x", '"quoted', "a,b", "Ψ#"]


def written(frames, format):
    buffer = io.BytesIO()
    write_stream(frames, buffer, format)
    return buffer.getvalue() if format == "parquet" else buffer.getvalue().decode()


def test_sites_in_each_format():
    assert written([SITES], "tsv").splitlines() == [
        "sequence_id\tposition\tstrand\ttrna\tsprinzl\tscore\tcall",
        "a\t20\t+\tPhe-GAA\t20a\t0.987654\tD",
        "b\t1\t-\t\t\t0.0000123457\tU",
    ]
    assert written([SITES], "csv") == written([SITES], "tsv").replace("\t", ",")
    rounded = SITES.with_columns(score=pl.Series([0.987654, 0.0000123457])).to_dicts()
    assert list(map(json.loads, written([SITES], "jsonl").splitlines())) == rounded
    assert pl.read_parquet(written([SITES], "parquet")).to_dicts() == rounded
    assert written([SITES], "bed") == "a\t19\t20\tPhe-GAA:D20a\t988\t+\nb\t0\t1\tU\t0\t-\n"
    assert written([SITES], "gff3").splitlines() == [
        "##gff-version 3",
        "a\tdihydro\tdihydrouridine\t20\t20\t0.987654\t+\t.\ttrna=Phe-GAA;sprinzl=20a;call=D",
        "b\tdihydro\tbase\t1\t1\t0.0000123457\t-\t.\tcall=U",
    ]


def test_scores_have_six_significant_digits():
    rng = np.random.default_rng(0)
    scores = [0.0, 1.0, 0.9999996, *(10 ** rng.uniform(-40, 2, 20_000))]
    cells = written([pl.DataFrame({"score": scores})], "tsv").split()[1:]
    assert list(map(float, cells)) == [float(f"{score:.6g}") for score in scores]


@pytest.mark.parametrize("table", [SITES, TRNAS], ids=["sites", "trnas"])
@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_how_rows_arrive_does_not_matter(format, table):
    def seen(frames):
        return (
            pl.read_parquet(written(frames, format)).to_dicts()
            if format == "parquet"
            else written(frames, format)
        )

    frames = [table.clear(), table[:1], table.clear(), table[1:]]
    own_enums = [
        frame.with_columns(pl.col("sequence_id").cast(pl.Enum(frame["sequence_id"].unique())))
        for frame in frames
    ]
    categorical = [frame.with_columns(pl.col(pl.String).cast(pl.Categorical)) for frame in frames]
    assert seen(frames) == seen(own_enums) == seen(categorical) == seen([table])
    assert seen([table.clear()]) in ([], "", *"".join(map(str, seen([table]))).splitlines(keepends=True)[:1])


@pytest.mark.parametrize("format", ["bed", "gff3"])
def test_trnas_can_be_read_back_as_an_annotation(format, tmp_path):
    write_table([TRNAS], tmp_path / f"genes.{format}")
    exons = [("+", ((10, 13), (15, 17))), ("-", ((30, 32), (34, 37))), ("+", ((50, 53),))]
    assert [gene[:2] for gene in read_annotation(tmp_path / f"genes.{format}")["c"]] == exons


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_users_text_stays_text(dtype):
    ids = pl.Series(HOSTILE, dtype=dtype)
    table = pl.concat([SITES[:1]] * len(HOSTILE)).with_columns(sequence_id=ids, trna=ids)
    assert [line.split("\t")[0] for line in written([table], "tsv").splitlines()[1:]] == HOSTILE
    rows = list(csv.DictReader(io.StringIO(written([table], "csv"))))
    assert [row["sequence_id"] for row in rows] == [
        f"'{text}" if text[0] in "=-@" else text for text in HOSTILE
    ]
    assert {row["strand"] for row in rows} == {"+"}
    rows = [line.split("\t") for line in written([table], "gff3").splitlines()[1:]]
    assert [row[0] for row in rows[:3]] == ["%3Cscript%3E", "%3D1+1", "a%3Bb%3Dc%25"]
    assert [unquote(row[0]) for row in rows] == HOSTILE
    assert [unquote(dict(pair.split("=") for pair in row[8].split(";"))["trna"]) for row in rows] == HOSTILE


def test_a_tab_or_line_break_cannot_add_cells():
    assert written([pl.DataFrame({"species": ["a\tb\nc"], "n": [1]})], "tsv") == "species\tn\na b c\t1\n"


def test_bedtools_finds_a_uridine_at_every_site(tmp_path):
    if not shutil.which("bedtools"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs bedtools")
    genome = "".join(random.Random(0).choices("ACGT", k=500))
    (tmp_path / "genome.fa").write_text(f">a|b;c\n{genome}\n")
    rows = [
        ("a|b;c", at, "+" if base == "T" else "-", 0.5, "D")
        for at, base in enumerate(genome, 1)
        if base in "AT"
    ]
    write_table(
        [pl.DataFrame(rows, ["sequence_id", "position", "strand", "score", "call"], orient="row")],
        tmp_path / "d.bed",
    )
    command = ["bedtools", "getfasta", "-s", "-fi", "genome.fa", "-bed", "d.bed"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).split()[1::2] == ["T"] * len(rows)


def test_the_extension_names_the_format(tmp_path):
    names = ["x.CSV", "x.gff", "x.bed.gz", "x.html", "x.txt", "x", None]
    assert [format_of(name, None) for name in names] == ["csv", "gff3", "bed", "html", "tsv", "tsv", "tsv"]
    assert format_of("x.csv", "bed") == "bed"
    write_table([SITES], tmp_path / "x.csv.gz")
    assert gzip.decompress((tmp_path / "x.csv.gz").read_bytes()).decode() == written([SITES], "csv")
    for name, format in ("x.xlsx", None), ("x.tsv", "xml"), ("x.html", None), ("x.bed", None):
        with pytest.raises(UsageError, match="choose"):
            write_table([SITES.drop("strand")], tmp_path / name, format)
    assert os.listdir(tmp_path) == ["x.csv.gz"]  # noqa: PTH208


@pytest.mark.parametrize(
    ("extension", "start"),
    [
        ("GZ", b"\x1f\x8b"),
        ("bgz", b"\x1f\x8b\x08\x04"),
        ("bz2", b"BZh"),
        ("Xz", b"\xfd7zXZ"),
        ("zst", b"(\xb5/"),
    ],
)
def test_the_last_extension_names_the_compression(extension, start, tmp_path):
    path, frames = tmp_path / f"x.CSV.{extension}", [SITES] * 3 + [pl.concat([SITES] * 3000)]
    write_table(frames, path)
    assert path.read_bytes().startswith(start)
    assert read_document(path) == written(frames, "csv")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("x.bedrmod", "coverage"), ("x.bedRMod.gz", "coverage"), ("x.csv.zip", "no .zip"), ("x.gtf", "no .gtf")],
)
def test_a_name_that_promises_what_is_not_written_is_refused(name, cause, tmp_path):
    with pytest.raises(UsageError, match=cause):
        write_table([SITES], tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_gff3_carries_the_gene_its_position_and_the_source():
    site = SITES[:1].with_columns(gene=pl.lit("trnF"), mature_position=21, source=pl.lit("a;b.fa"))
    assert written([site], "gff3").endswith(";gene=trnF;mature_position=21;source=a%3Bb.fa\n")


def test_fasta_reads_back(records):
    table = pl.DataFrame({"id": ["a b", "c"], "description": ["x\n>y", None], "sequence": ["AGDDG", "UU"]})
    assert written([table], "fasta") == ">a_b x >y\nAGDDG\n>c\nUU\n"
    assert records(written([table], "fasta"), alphabet="modomics") == [("a_b", "AGUUG"), ("c", "UU")]


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_errors_on_either_side_come_out_as_they_are(format, tmp_path):
    def failing():
        yield from [SITES] * 5
        raise InputError("bad base")

    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="bad base"):
        write_table(failing(), tmp_path / "x", format)
    assert not list(tmp_path.iterdir())
    with pytest.raises(OSError, match="No space"):
        write_stream([SITES] * 5, Full(), format)
