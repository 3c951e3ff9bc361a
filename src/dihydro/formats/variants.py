"""Variants from a VCF file, streamed. Only where they are and what they change is read."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO

import polars as pl

from dihydro.errors import InputError, UsageError
from dihydro.formats.decompression import Progress
from dihydro.formats.kinds import refuse_binary
from dihydro.formats.read_summary import counted
from dihydro.formats.sequences.scanning import IUPAC
from dihydro.formats.sources import text_file
from dihydro.formats.text import MAX_DOCUMENT_BYTES, Source, StrPath, open_source
from dihydro.kernels import map_in_order

_CHARACTERS_AT_ONCE = 1_500_000  # fewer take longer, and more take more memory
_COLUMNS = ["chrom", "position", "id", "ref", "alt"]
_TABBED = pl.col("text").str.split_exact("\t", len(_COLUMNS) - 1).struct.rename_fields(_COLUMNS)
_BASES = f"^[{IUPAC}]+$"
# What names no bases: <DEL>, a deletion upstream (*), no allele (.), and breakends such as G]17:198982] or G.
_SYMBOLIC = rf"^(<.+>|\*|\.|.*[\[\]].*[\[\]].*|\.[{IUPAC}]+|[{IUPAC}]+\.|[{IUPAC}]+<.+>|<.+>[{IUPAC}]+)$"
# The first columns of a line that was pasted or that a spreadsheet saved: with spaces, or with quotes.
_LOOSE_LINE = r"^\s*" + r"\s+".join(rf'"?(?<{name}>[^\s"]+)"?' for name in _COLUMNS)


@dataclass
class VcfSummary:
    """Counts of a file's alleles. They are final once the last frame is out."""

    source: str = ""  # what messages call the file
    alleles: int = 0  # those that were given out
    skipped: int = 0

    def notes(self) -> list[str]:
        what = counted(self.skipped, "symbolic allele")
        return (
            [f"Skipped {what} (such as <DEL>, * or a breakend), which name no bases."] if self.skipped else []
        )


def read_vcf(
    file: StrPath | IO[bytes],
    summary: VcfSummary | None = None,
    *,
    name: str = "the VCF",
    limit: int | None = None,
    progress: Progress | None = None,
    threads: int = 1,
) -> Iterator[pl.DataFrame]:
    """Frames of `chrom`, `position` (from 1), `ref`, `alt` and `line`, with a row for each ALT.

    Alleles are as written, but in upper case and with T for U. `name` is what messages call an open file.
    Past `limit` bytes, once decompressed, this raises `LimitError`.
    """
    summary = summary or VcfSummary()
    if isinstance(file, io.TextIOBase):
        file = text_file(file.read()).content
    if not (isinstance(file, str | os.PathLike) or hasattr(file, "read")):
        message = (
            f"cannot read variants from a {type(file).__name__}; give one VCF, as a path or an open file"
        )
        raise UsageError(message).mended_by("vcf")
    with open_source(file, progress, name, limit) as source:
        summary.source = source.name
        refuse_binary(source)
        if not source.head:
            raise InputError("the file is empty, without even a header; check how it was made", source.name)
        for alleles, skipped in map_in_order(
            partial(_alleles, source=source.name), _data_lines(source), threads
        ):
            summary.alleles += len(alleles)
            summary.skipped += skipped
            if len(alleles):
                yield alleles


def _data_lines(source: Source) -> Iterator[pl.DataFrame]:
    """`text` and `line` of the lines that are neither header nor empty."""
    first_line = 1
    for blocks in _gathered(source.blocks(longest=MAX_DOCUMENT_BYTES)):
        texts = pl.Series("text", ["".join(blocks)]).str.split("\n")[0].head(-1)
        lines = pl.DataFrame({"text": texts}).with_columns(line=pl.int_range(pl.len()) + first_line)
        first_line += len(lines)
        yield lines.filter(~pl.col("text").str.contains(r'^\s*("?#|```|$)'))


def _gathered(blocks: Iterator[str]) -> Iterator[list[str]]:
    held: list[str] = []
    for block in blocks:
        held.append(block)
        if sum(map(len, held)) >= _CHARACTERS_AT_ONCE:
            yield held
            held = []
    yield held


def _alleles(lines: pl.DataFrame, source: str) -> tuple[pl.DataFrame, int]:
    """The alleles that name bases, and how many others there are. Nearly all lines need only be split."""
    cells = lines.select(_TABBED.struct.unnest(), "line").drop("id")
    cells = cells.with_columns(pl.col("position").cast(pl.Int64, strict=False))
    in_dna = pl.all_horizontal(pl.col("ref", "alt").str.contains("^[ACGTN]+$"))
    is_plain = in_dna & (pl.col("position") >= 1) & pl.col("chrom").str.contains(r'^[^ "]+$')
    plain = cells.select(is_plain.fill_null(False)).to_series()
    if plain.all():
        return cells, 0
    others, skipped = _other_alleles(lines.filter(~plain), source)
    return cells.filter(plain).merge_sorted(others, "line"), skipped


def _other_alleles(lines: pl.DataFrame, source: str) -> tuple[pl.DataFrame, int]:
    """Like `_alleles`, for lines with several ALTs, symbolic ones, other letters, spaces or quotes."""
    alleles = _split(lines, _TABBED)
    if alleles["faulty"].any() or alleles["chrom"].str.contains(r'[ "]').any():
        alleles = _split(lines, pl.col("text").str.extract_groups(_LOOSE_LINE))
    if alleles["faulty"].any():
        row = alleles.filter("faulty").row(0, named=True)
        raise InputError(_why_faulty(row), source, row["line"])
    named = alleles.filter(~pl.col("symbolic"))
    in_dna = pl.col("ref", "alt").str.replace_all("U", "T", literal=True)
    return named.select("chrom", "position", in_dna, "line"), len(alleles) - len(named)


def _split(lines: pl.DataFrame, cells: pl.Expr) -> pl.DataFrame:
    """A row for each ALT, marked if it is `symbolic` or its line is `faulty`."""
    ref, alt, position = pl.col("ref"), pl.col("alt"), pl.col("position")
    # Position 0 stands for a telomere, where only a breakend can lie.
    sound = (pl.col("chrom") != "") & ref.str.contains(_BASES) & (position >= 1) & alt.str.contains(_BASES)
    return (
        lines.select("line", cells.struct.unnest())
        .with_columns(
            position.str.strip_suffix(".0").str.to_integer(strict=False),
            ref.str.to_uppercase(),
            alt.str.to_uppercase().str.split(","),
            written=position,
        )
        .explode("alt")
        .with_columns(symbolic=alt.str.contains(_SYMBOLIC))
        .with_columns(faulty=~(sound | (pl.col("symbolic") & (position >= 0))).fill_null(False))
    )


def _why_faulty(row: dict) -> str:
    if row["alt"] is None:
        return (
            "a VCF line begins with CHROM, POS, ID, REF and ALT, between tabs; repair the line, or give a VCF"
        )
    if row["position"] is None or row["position"] < 1:
        remedy = "write a whole number from 1, with all its digits, or give a VCF"
        return f"{row['written'][:40]!r} is no position; {remedy}"
    column = "alt" if set(row["ref"]) <= set(IUPAC) else "ref"
    return (
        f"the {column.upper()} {row[column][:40]!r} is not bases; write A, C, G and T, "
        "with the base before an insertion or a deletion in both REF and ALT"
    )
