"""The alleles of a VCF file, streamed."""

import io
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import IO, NamedTuple

import polars as pl

from dihydro.errors import InputError, UsageError
from dihydro.formats.genotypes import with_carriers
from dihydro.formats.kinds import refuse_binary
from dihydro.formats.read_summary import counted
from dihydro.formats.sequences.scanning import IUPAC
from dihydro.formats.sources import text_file
from dihydro.formats.text import MAX_DOCUMENT_BYTES, Source, StrPath, open_source
from dihydro.kernels import map_in_order

_CHARACTERS_AT_ONCE = 1_500_000  # fewer take longer, and more take more memory
_COLUMNS = ["chrom", "position", "id", "ref", "alt", "quality", "filter", "info", "format", "samples"]
_TABBED = pl.col("text").str.strip_chars_end().str.splitn("\t", len(_COLUMNS)).struct.rename_fields(_COLUMNS)
_PLAIN_LINE = r'^[^\t "]+\t[0-9]{1,18}\t[^\t]*\t[ACGTN]+\t[ACGTN]+(\t|$)'
# A line that was pasted or that a spreadsheet saved: with spaces, or with quotes.
_LOOSE_LINE = (
    r"^\s*"
    + r"\s+".join(rf'"?(?<{name}>[^\s"]+)"?' for name in _COLUMNS[:5])
    + r'(?:\s+(?<quality>\S+)\s+"?(?<filter>[^\s"]+)"?\s+"?(?<info>.*?)"?'
    + r'(?:\s+(?<format>"?GT\b\S*)\s+(?<samples>.*?))?|\s.*)?\s*$'
)
_BASES = f"^[{IUPAC}]+$"
# What names no bases: <DEL>, a deleted base (*), no allele (.), and breakends such as G]17:198982] or G.
_SYMBOLIC = rf"^(<.+>|\*|\.|.*[\[\]].*[\[\]].*|\.[{IUPAC}]+|[{IUPAC}]+\.|[{IUPAC}]+<.+>|<.+>[{IUPAC}]+)$"
_KINDS = {"DEL": "del", "CN0": "del", "DUP": "dup", "INV": "inv"}  # symbolic alleles that a span defines


@dataclass
class VcfSummary:
    """Of a file's header and alleles. The counts are final once the last frame is out."""

    source: str = ""  # what messages call the file
    lengths: dict[str, int] = field(default_factory=dict)  # of the contigs, as the header states them
    # PLINK's lengths are where the last variant ends, and its REF may be the commoner allele.
    from_plink: bool = False
    alleles: int = 0  # those that were given out
    skipped: int = 0
    uncarried: int = 0

    def notes(self) -> list[str]:
        notes = []
        if self.uncarried:
            notes.append(f"Left out {counted(self.uncarried, 'allele')} that no sample carries.")
        if self.skipped:
            notes.append(
                f"Skipped {counted(self.skipped, 'symbolic allele')}, such as <NON_REF>, <INS>, a breakend, "
                "a <DEL> without END or SVLEN, or the * of a deletion that has a line of its own."
            )
        return notes


class _Lines(NamedTuple):
    table: pl.DataFrame  # `text` and `line`
    names: list[str]  # of the samples


def read_vcf(
    file: StrPath | IO[bytes],
    summary: VcfSummary | None = None,
    *,
    name: str = "the VCF",
    limit: int | None = None,
    threads: int = 1,
) -> Iterator[pl.DataFrame]:
    """Frames with a row for each ALT that has a known effect on the sequence, unless no sample carries it.

    PLINK's are all kept, since a genotype of 0 is a variant where its REF is not the reference's.
    `chrom`, `position`, `ref`, `alt` and `filter` are the line's, in upper case and with T for U. The allele
    replaces `length` bases from position `first`: by `alt`, or else it is of the `kind` del, dup or inv. The
    length is negative where END lies before POS. `genotypes.py` reads or fills the other columns.

    `name` is what messages call an open file. Past `limit` bytes, decompressed, this raises `LimitError`.
    """
    summary = summary or VcfSummary()
    if isinstance(file, io.TextIOBase):
        file = text_file(file.read()).content
    if not (isinstance(file, str | os.PathLike) or hasattr(file, "read")):
        problem = f"cannot read variants from a {type(file).__name__}"
        raise UsageError(f"{problem}; give one VCF, as a path or an open file").mended_by("vcf")
    with open_source(file, None, name, limit) as source:
        summary.source = source.name
        refuse_binary(source)
        if not source.head:
            raise InputError("the file is empty, without even a header; check how it was made", source.name)
        deletions, parse = _Deletions(), partial(_alleles, source=source.name)
        for every in map_in_order(parse, _data_lines(source, summary), threads):
            if summary.from_plink:  # where all samples are alike, it gives their base as REF, and no ALT
                is_alike = (pl.col("alt") == ".") & (pl.col("carriers") == 0)
                every = every.with_columns(length=pl.when(is_alike).then(1).otherwise("length"))
            known = every.filter(pl.col("length") != 0)
            carried = known.filter(pl.col("carriers").ne_missing(0) | summary.from_plink)
            alleles = deletions.without_their_stars(carried)
            summary.alleles += len(alleles)
            summary.uncarried += len(known) - len(carried)
            summary.skipped += len(every) - len(known) + len(carried) - len(alleles)
            if len(alleles):
                yield alleles


class _Deletions:
    """GATK writes * under a deletion that an earlier line gives, and mutserve for any deleted base."""

    def __init__(self) -> None:
        self._open = pl.DataFrame(schema={"chrom": pl.String, "position": pl.Int64, "last": pl.Int64})

    def without_their_stars(self, alleles: pl.DataFrame) -> pl.DataFrame:
        is_star = pl.col("alt") == "*"
        shortens = pl.col("kind").is_null() & (pl.col("length") > pl.col("alt").str.len_bytes())
        spans = alleles.select("chrom", "position", "alt", "kind", "first", "length")
        deletions = spans.filter(shortens | (pl.col("kind").eq_missing("del") & ~is_star))
        deletions = deletions.select("chrom", "position", last=pl.col("first") + pl.col("length") - 1)
        deletions = pl.concat([self._open, deletions])
        self._open = deletions.filter(chrom=pl.col("chrom").last()).top_k(1, by="last")
        stars = spans.with_row_index().filter(is_star).sort("position")
        if stars.is_empty():
            return alleles
        reached = deletions.sort("position").with_columns(pl.col("last").cum_max().over("chrom"))
        stars = stars.join_asof(
            reached, on="position", by="chrom", allow_exact_matches=False, check_sortedness=False
        )
        covered = stars.filter(pl.col("last") >= pl.col("position"))["index"]
        return alleles.with_row_index().filter(~pl.col("index").is_in(covered.implode())).drop("index")


def _data_lines(source: Source, summary: VcfSummary) -> Iterator[_Lines]:
    """The lines that are neither header nor empty. Of VCFs joined end to end, each names its samples."""
    first_line, names = 1, list[str]()
    for blocks in _gathered(source.blocks(longest=MAX_DOCUMENT_BYTES)):
        texts = pl.Series("text", ["".join(blocks)]).str.split("\n")[0].head(-1)
        lines = pl.DataFrame({"text": texts}).with_columns(line=pl.int_range(pl.len()) + first_line)
        first_line += len(lines)
        is_header = texts.str.contains(r'^\s*("?#|```|$)')
        data = lines.filter(~is_header)
        for text, line in lines.filter(is_header).filter(pl.col("text").str.contains("#")).iter_rows():
            text = text.strip().replace('"', "")
            summary.from_plink |= text.startswith("##source=PLINK")
            contig = re.match(r"##contig=<(?=.*?\bID=([^,>]+))(?=.*?\blength=(\d{1,18})\b)", text)
            if contig and not summary.from_plink:
                summary.lengths[contig[1]] = int(contig[2])
            elif text.upper().startswith("#CHROM"):
                if len(before := data.filter(pl.col("line") < line)):
                    yield _Lines(before, names)
                data = data.slice(len(before))
                names = text.split("\t" if "\t" in text else None)[_COLUMNS.index("samples") :]
        yield _Lines(data, names)


def _gathered(blocks: Iterator[str]) -> Iterator[list[str]]:
    held: list[str] = []
    for block in blocks:
        held.append(block)
        if sum(map(len, held)) >= _CHARACTERS_AT_ONCE:
            yield held
            held = []
    yield held


def _alleles(lines: _Lines, source: str) -> pl.DataFrame:
    """Every ALT, with the length 0 if its effect is unknown. Nearly all lines need only be split."""
    plain = lines.table["text"].str.contains(_PLAIN_LINE)
    cells = lines.table.filter(plain).select("line", cells=_TABBED).unnest("cells")
    position = pl.col("position").cast(pl.Int64)
    alleles = cells.drop("id", "quality", "info").with_columns(
        position,
        allele=pl.lit(1, pl.Int64),  # its number in a genotype
        alleles=pl.lit(1, pl.Int64),  # how many ALTs its line has
        kind=pl.lit(None, pl.String),
        first=position,
        length=pl.col("ref").str.len_bytes().cast(pl.Int64),
    )
    if not plain.all():
        others = _other_alleles(lines.table.filter(~plain), source).select(alleles.columns)
        alleles = pl.concat([alleles, others]).sort("line", maintain_order=True)
    alleles = alleles.with_columns(filter=pl.when(pl.col("filter") != ".").then("filter"))
    return with_carriers(alleles, lines.names, source)


def _other_alleles(lines: pl.DataFrame, source: str) -> pl.DataFrame:
    """Like `_alleles`, for lines with several ALTs, symbolic ones, other letters, spaces or quotes."""
    alleles = _split(lines, _TABBED)
    if alleles["faulty"].any() or alleles["chrom"].str.contains(r'[ "]').any():
        spaced = pl.col("samples").str.replace_all(r"\s+", "\t")
        alleles = _split(lines, pl.col("text").str.extract_groups(_LOOSE_LINE)).with_columns(spaced)
    if alleles["faulty"].any():
        row = alleles.filter("faulty").row(0, named=True)
        raise InputError(_why_faulty(row), source, row["line"])

    def info(key: str) -> pl.Expr:
        return pl.col("info").str.extract(rf'(?:^"?|;){key}=([^;"]+)')

    ref, alt, position, symbolic = map(pl.col, ["ref", "alt", "position", "symbolic"])
    svlen = info("SVLEN").str.split(",").list.get(pl.col("allele") - 1, null_on_oob=True)
    svlen, end = svlen.cast(pl.Int32, strict=False).abs(), info("END").cast(pl.Int32, strict=False)
    # A line has one END, and an SVLEN for each ALT. Its REF is the base before the span.
    span = pl.coalesce(pl.when(pl.col("alleles") > 1).then(svlen), end - position, svlen)
    kind = alt.str.extract(r"^<(\w+)[:>]").replace_strict(_KINDS, default=None, return_dtype=pl.String)
    return alleles.with_columns(kind=pl.when(symbolic).then(kind)).with_columns(
        ref.str.replace_all("U", "T", literal=True),
        alt=pl.when(symbolic).then(alt).otherwise(alt.str.replace_all("U", "T", literal=True)),
        kind=pl.when(alt == "*").then(pl.lit("del")).otherwise("kind"),
        first=position + pl.col("kind").is_not_null(),
        length=pl.coalesce(
            pl.when(~symbolic).then(ref.str.len_bytes()),
            pl.when(alt == "*").then(1),
            pl.when(pl.col("kind").is_not_null()).then(span),
            0,
        ).cast(pl.Int64),
    )


def _split(lines: pl.DataFrame, cells: pl.Expr) -> pl.DataFrame:
    """A row for each ALT, marked if it is `symbolic` or its line is `faulty`."""
    ref, alt, position = pl.col("ref"), pl.col("alt"), pl.col("position")
    has_place = (pl.col("chrom") != "") & (position >= 0)  # 0 stands for a telomere
    sound = has_place & (pl.col("symbolic") | (ref.str.contains(_BASES) & alt.str.contains(_BASES)))
    return (
        lines.select("line", cells=cells)
        .unnest("cells")
        .with_columns(
            position.str.strip_suffix(".0").str.to_integer(strict=False),
            ref.str.to_uppercase(),
            alt.str.to_uppercase().str.split(","),
            written=position,
        )
        .with_columns(alleles=alt.list.len().cast(pl.Int64), allele=pl.int_ranges(1, alt.list.len() + 1))
        .explode("alt", "allele")
        # Genotyping arrays call an indel's alleles I and D.
        .with_columns(symbolic=alt.str.contains(_SYMBOLIC) | (ref == "I") | (alt == "I"))
        .with_columns(
            ref=pl.when(pl.col("symbolic") & ~ref.str.contains(_BASES)).then(pl.lit("N")).otherwise(ref),
            faulty=~sound.fill_null(False),
        )
    )


def _why_faulty(row: dict) -> str:
    if row["alt"] is None:
        return "a VCF line begins with CHROM, POS, ID, REF and ALT, between tabs; repair it, or give a VCF"
    if row["position"] is None or row["position"] < 0:
        return f"{row['written'][:40]!r} is no position; write a whole number with all digits, or give a VCF"
    column = "alt" if set(row["ref"]) <= set(IUPAC) else "ref"
    return (
        f"the {column.upper()} {row[column][:40]!r} is not bases; write A, C, G and T, "
        "with the base before an insertion or a deletion in both REF and ALT"
    )
