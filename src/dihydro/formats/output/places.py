"""What BED and GFF3 share: they list sites or tRNA genes, and a gene by its exons."""

import polars as pl

from dihydro.errors import UsageError
from dihydro.formats.output.cells import text_of


def holds_sites(frame: pl.DataFrame, format: str) -> bool:
    """True for a table of sites and False for one of tRNAs. No other table is a list of places."""
    columns = set(frame.columns)
    if not ({"sequence_id", "strand", "score"} <= columns and {"position", "start"} & columns):
        raise UsageError(f"{format} suits sites and tRNAs, not this table; choose tsv, csv, jsonl or parquet")
    return "position" in columns


def exon_rows(genes: pl.DataFrame) -> pl.DataFrame:
    """A row for each exon, with the columns of its gene, the gene's `_row`, and `_start` and `_end`.

    `_wrapped` marks the exons that lie beyond the origin of a circular record. They come last in a gene.
    """
    exon = pl.col("_exons").struct
    return (
        genes.with_row_index("_row")
        .explode("_exons")
        .with_columns(_start=exon.field("start").cast(pl.Int64), _end=exon.field("end").cast(pl.Int64))
        .with_columns(_wrapped=pl.col("_start") < pl.col("start"))
        .sort("_row", "_wrapped", "_start")
    )


def gene_name(genes: pl.DataFrame) -> pl.Expr:
    return text_of(genes, "gene").fill_null("tRNA")


def isoacceptor(sites: pl.DataFrame) -> pl.Expr:
    """The column `trna`, with the isotype in place of the amino acid: Ile2-CAU for Met-CAU."""
    trna = text_of(sites, "trna")
    return pl.coalesce(text_of(sites, "isotype") + trna.str.tail(len("-CAU")), trna)


def is_pseudogene(genes: pl.DataFrame) -> pl.Expr:
    return text_of(genes, "status").eq_missing("pseudogene")
