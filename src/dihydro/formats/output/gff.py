"""GFF3: one feature a row, with the other columns as attributes. A spliced tRNA has exons as children."""

import re
from typing import IO

import polars as pl

from dihydro.formats.output.cells import Frames, public, respell, tabbed, text_of, user_text
from dihydro.formats.output.places import exon_rows, gene_name, holds_sites, is_pseudogene

_FIXED_COLUMNS = ("sequence_id", "position", "start", "end", "strand", "score")
# What the specification has escaped in the first column, and in the ninth.
_ESCAPED_IN_ID = r"[^a-zA-Z0-9.:^*$@!+_?|\-]"
_ESCAPED_IN_ATTRIBUTE = r"[\x00-\x1f\x7f%;=&,]"


def write_gff3(frames: Frames, file: IO[bytes]) -> None:
    genes = 0
    circles: set[str] = set()
    for number, frame in enumerate(frames):
        sites = holds_sites(frame, "GFF3")
        keys = [key for key in public(frame).columns if key not in _FIXED_COLUMNS]
        frame = respell(frame, ["sequence_id"], _ESCAPED_IN_ID, _percent)
        frame = respell(frame, user_text(frame[keys]), _ESCAPED_IN_ATTRIBUTE, _percent)
        attributes = [f"{key}=" + text_of(frame, key) for key in keys if frame[key].count()]
        if sites:
            lines = _site_lines(frame, attributes)
        else:
            lines = _gene_lines(frame, attributes, genes, circles)
            genes += frame.height
        file.write(b"" if number else b"##gff-version 3\n")
        file.write(tabbed(lines, null="."))


def _site_lines(sites: pl.DataFrame, attributes: list[pl.Expr]) -> pl.DataFrame:
    kind = pl.when(text_of(sites, "call") == "D").then(pl.lit("dihydrouridine")).otherwise(pl.lit("base"))
    return sites.select(**_columns(kind, pl.col("position"), pl.col("position"), attributes))


def _gene_lines(
    genes: pl.DataFrame, attributes: list[pl.Expr], genes_before: int, circles: set[str]
) -> pl.DataFrame:
    """Make the lines of tRNA genes. Records that these declare circular are added to `circles`."""
    numbered = genes.with_row_index("_row")
    feature_id = "trna" + (pl.col("_row") + genes_before + 1).cast(pl.String)
    start, end, length = pl.col("start"), pl.col("end"), pl.col("_record_length")

    # Beyond the origin, GFF3 counts on from the record's length, and says that the record is circular.
    crossing = numbered.filter(start > end, ~text_of(genes, "sequence_id").is_in(circles))
    crossing = crossing.unique("sequence_id", keep="first").with_columns(score=None, strand=pl.lit("+"))
    circles.update(crossing["sequence_id"])
    circular = [pl.format("ID={}:1..{};Is_circular=true", "sequence_id", length)]
    regions = crossing.select("_row", **_columns(pl.lit("region"), pl.lit(1), length, circular))

    kind = pl.when(is_pseudogene(genes)).then(pl.lit("pseudogenic_tRNA")).otherwise(pl.lit("tRNA"))
    last = pl.when(start > end).then(end + length).otherwise(end)
    names = ["ID=" + feature_id, "Name=" + gene_name(genes)]
    trnas = numbered.select("_row", **_columns(kind, start, last, names + attributes))

    exon = _columns(pl.lit("exon"), pl.col("_start"), pl.col("_end"), ["Parent=" + feature_id])
    exons = _exons_of_spliced(genes).with_columns(score=None).select("_row", **exon)
    return (
        pl.concat([regions, trnas, exons], how="vertical_relaxed")
        .sort("_row", maintain_order=True)
        .drop("_row")
    )


def _exons_of_spliced(genes: pl.DataFrame) -> pl.DataFrame:
    """The exons of the genes that have an intron. The halves of one that the origin splits are joined."""
    shift = pl.when("_wrapped").then("_record_length").otherwise(0)
    exons = exon_rows(genes).with_columns(pl.col("_start", "_end") + shift)
    same_gene = pl.col("_row") == pl.col("_row").shift()
    goes_on = (same_gene & (pl.col("_start") == pl.col("_end").shift() + 1)).fill_null(False)
    joined = exons.group_by(_exon=(~goes_on).cum_sum(), maintain_order=True).agg(
        pl.first("_row", "sequence_id", "strand", "_start"), pl.last("_end")
    )
    return joined.filter(pl.col("_row").is_duplicated())


def _columns(kind: pl.Expr, start: pl.Expr, end: pl.Expr, attributes: list[pl.Expr]) -> dict[str, pl.Expr]:
    return {
        "seqid": pl.col("sequence_id"),
        "source": pl.lit("dihydro"),
        "type": kind,
        "start": start,
        "end": end,
        "score": pl.col("score"),
        "strand": pl.col("strand"),
        "phase": pl.lit("."),
        "attributes": pl.concat_str(attributes or [pl.lit(".")], separator=";", ignore_nulls=True),
    }


def _percent(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())
