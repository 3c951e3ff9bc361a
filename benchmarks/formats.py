"""The reader and each writer, at a usual size and at ten times it. The rates should not fall."""

import gzip
import io
import tempfile
from collections import deque
from pathlib import Path

import numpy as np
import polars as pl
from Bio.SeqIO.FastaIO import SimpleFastaParser
from Bio.SeqIO.QualityIO import FastqGeneralIterator

from benchmarks.common import COMMAND, SHARED, Row, best_time, distinct_trnas, quietly, race
from dihydro.formats.output.writers import FORMATS, write_stream
from dihydro.formats.reader import read_sequences
from dihydro.sequences import decode, encode

BASES = 5_000_000  # a bacterial genome
ROWS = 1_250_000  # its uridines
FILES = 5000


def run() -> list[Row]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for kind in "genome", "gzipped genome", "draft genome", "tRNAs", "FASTQ reads":
            rows += [_reading(kind, bases, Path(folder, "input")) for bases in (BASES, 10 * BASES)]
        rows += [_many_files(command, Path(folder)) for command in ("predict", "trnas")]
    tables = [format for format in FORMATS if format != "fasta"]
    return rows + [_writing(format, count) for format in tables for count in (ROWS, 10 * ROWS)]


def _many_files(command: str, folder: Path) -> Row:
    """The command on a file for each tRNA, beside the same records in one file."""
    whole = distinct_trnas(folder / "all.fa", SHARED / "inputs/genes/hg38-tRNAs.fa", FILES)
    files = [folder / f"{number}.fa" for number in range(FILES)]
    for file, record in zip(files, whole.read_text().split(">")[1:], strict=True):
        file.write_text(f">{record}")
    one = best_time(lambda: quietly(*COMMAND, command, whole), 3)
    many = best_time(lambda: quietly(*COMMAND, command, *files), 3)
    work, ratio = f"{command} on {FILES:,} small files", many / one
    return Row(
        work, f"{many:.1f} s", f"The same in one file: {one:.1f} s", f"{ratio:.1f}×", "≤ 3×", ratio <= 3
    )


def _reading(kind: str, bases: int, path: Path) -> Row:
    letters = decode(np.random.default_rng(0).integers(4, size=bases, dtype=np.uint8))
    if kind == "draft genome":
        letters = letters.replace("ACGUACGU", "NNNNNNNR")  # a gap and an ambiguity code every 65 kb
    lines = [letters[start : start + 80] for start in range(0, bases, 80)]
    record = {"tRNAs": ">t{}\n{}\n", "FASTQ reads": "@r{}\n{}\n+\n" + "I" * 80 + "\n"}.get(kind, "{1}\n")
    text = ">chromosome\n" * ("genome" in kind) + "".join(record.format(*line) for line in enumerate(lines))
    opener = gzip.open if "gzip" in kind else open
    path.write_bytes(gzip.compress(text.encode(), 1) if "gzip" in kind else text.encode())

    def biopython() -> None:
        with opener(path, "rt") as file:
            parser = FastqGeneralIterator if "FASTQ" in kind else SimpleFastaParser
            encode("".join(record[1] for record in parser(file)))

    ours = best_time(lambda: deque(read_sequences(path), 0), 3)
    work = f"Read {kind}, {bases / 1e6:g} Mb"
    return race(work, bases / 1e6, "Mb", ours, "Biopython's plain parsers", best_time(biopython, 1), 2)


def _writing(format: str, count: int) -> Row:
    frames = [_sites(125_000)] * (count // 125_000)
    seconds = best_time(lambda: write_stream(frames, _Nowhere(), format), 2)
    return Row(f"Write {format}, {count:,} sites", f"{count / seconds:,.0f} rows/s")


def _sites(count: int) -> pl.DataFrame:
    """A batch's rows under `predict --all`."""

    def same(text: str | None) -> pl.Expr:
        return pl.lit(text, pl.Enum([text or "none"]))

    return pl.select(
        sequence_id=same("NC_000913.3"),
        position=pl.int_range(1_000_000, 1_000_000 + 4 * count, 4),
        strand=same("+"),
        context=same("other"),
        **dict.fromkeys(["trna", "sprinzl", "lineage", "enzyme"], same(None)),
        score=pl.Series(np.random.default_rng(0).random(count) / 100),
        call=same("U"),
        gene=same(None),
        mature_position=pl.lit(None, pl.Int16),
        source=same("genome.fna.gz"),
    )


class _Nowhere(io.BytesIO):
    """Takes the disk out of the measurement."""

    def write(self, data) -> int:
        return len(data)
