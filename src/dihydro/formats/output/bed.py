"""BED6 for sites, with the score in thousandths. BED12 for tRNAs, with the exons as blocks."""

from typing import IO

import polars as pl

from dihydro.errors import UsageError
from dihydro.formats.output.cells import Frames, on_one_line, tabbed, text_of
from dihydro.formats.output.places import exon_rows, gene_name, holds_sites, is_pseudogene, isoacceptor

_NO_DATA_LINE = r"^\s*#|^(track|browser)( |$)"  # BED has no way to escape these
_MAX_SCORE = 1000


def write_bed(frames: Frames, file: IO[bytes]) -> None:
    for frame in frames:
        lines = _site_lines if holds_sites(frame, "BED") else _gene_lines
        frame = on_one_line(frame, {"sequence_id", "gene"} & set(frame.columns))
        _check_ids(frame["sequence_id"].unique().cast(pl.String))
        file.write(tabbed(lines(frame)))


def _check_ids(ids: pl.Series) -> None:
    if len(lost := ids.filter(ids.str.contains(_NO_DATA_LINE))):
        raise UsageError(
            f"BED cannot hold the id {lost.sort()[0][:60]!r}, as its readers would skip those lines; "
            "rename the record, or choose gff3 or tsv"
        )


def _site_lines(sites: pl.DataFrame) -> pl.DataFrame:
    label = pl.concat_str(text_of(sites, "call"), text_of(sites, "sprinzl"), ignore_nulls=True)
    return sites.select(
        "sequence_id",
        start=pl.col("position") - 1,
        end="position",
        name=pl.concat_str(isoacceptor(sites), label, separator=":", ignore_nulls=True),
        score=_whole(pl.col("score") * _MAX_SCORE),
        strand="strand",
    )


def _gene_lines(genes: pl.DataFrame) -> pl.DataFrame:
    """Make the BED12 lines of genes. One across the origin gets a line for each side: part 1 and part 2."""
    part = pl.when("_wrapped").then(pl.lit("part2")).otherwise(pl.lit("part1"))
    name = pl.concat_str(
        gene_name(genes),
        pl.when(is_pseudogene(genes)).then(pl.lit("pseudogene")),
        pl.when(pl.col("start") > pl.col("end")).then(part),
        separator=":",
        ignore_nulls=True,
    )
    start, end = pl.col("_start"), pl.col("_end")
    lines = (
        exon_rows(genes)
        .with_columns(name=name)
        .group_by("_row", "_wrapped", maintain_order=True)
        .agg(
            pl.first("sequence_id", "name", "score", "strand"),
            start=start.min() - 1,
            end=end.max(),
            sizes=end - start + 1,
            offsets=start - start.min(),
        )
    )
    return lines.select(
        "sequence_id",
        "start",
        "end",
        "name",
        _whole(pl.col("score")),
        "strand",
        thick_start="start",
        thick_end="end",
        colour=pl.lit(0),
        count=pl.col("sizes").list.len(),
        sizes=_with_commas("sizes"),
        offsets=_with_commas("offsets"),
    )


def _whole(score: pl.Expr) -> pl.Expr:
    return score.fill_nan(0).fill_null(0).clip(0, _MAX_SCORE).round().cast(pl.Int16)


def _with_commas(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.List(pl.String)).list.join(",")
