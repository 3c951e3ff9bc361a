"""tRNA genes from across the bacteria and archaea of GTDB: the data set `gtdb-trna`."""

import numpy as np
import polars as pl

from dihydro.training.datasets.downloads import SOURCES, fetch
from dihydro.training.datasets.labelled_sites import Dataset

GTDB_FILES = tuple(name for name in SOURCES if name.startswith("gtdb-trna/"))
_TAXONOMY = "gtdb-trna/ACCESSION_TO_TAXONOMY.txt.gz"
_RANKS = ("domain", "phylum", "class", "order", "family", "genus", "species")
_GENES_PER_FAMILY = {"Bacteria": 12, "Archaea": 36}  # archaea have an eighth as many families


def gtdb_genes() -> pl.DataFrame:
    """Every gene: its `sequence`, its genome's `accession`, and a column for each rank of the taxonomy."""
    taxonomy = pl.read_csv(
        fetch(_TAXONOMY), separator="\t", has_header=False, new_columns=["accession", "taxa"]
    )
    taxa = pl.col("taxa").str.extract_groups(";".join(f"{rank[0]}__(?<{rank}>[^;]*)" for rank in _RANKS))
    # Each gene is a header and one line of bases.
    lines = pl.concat(
        pl.read_csv(fetch(name), has_header=False, schema={"line": pl.String}, raise_if_empty=False)
        for name in GTDB_FILES
        if name != _TAXONOMY
    )["line"]
    genes = pl.DataFrame({"accession": lines[::2].str.strip_prefix(">"), "sequence": lines[1::2]})
    return genes.join(taxonomy.with_columns(taxa).unnest("taxa"), "accession", maintain_order="left")


def even_sample(genes: pl.DataFrame) -> Dataset:
    """As many distinct genes from each family of a domain, however many of its genomes were sequenced."""
    order = np.random.RandomState(0).permutation(len(genes))  # the same in every NumPy release
    distinct = genes.select("sequence", "domain", "family", "species")[order].unique(
        "sequence", keep="first", maintain_order=True
    )
    wanted = pl.col("domain").replace_strict(_GENES_PER_FAMILY)
    sample = distinct.filter(pl.int_range(pl.len()).over("family") < wanted)
    return Dataset.of_molecules(
        sample["sequence"].str.replace_all("T", "U").to_list(),
        [None] * len(sample),
        id=[f"gtdb_{number}" for number in range(1, len(sample) + 1)],
        species=sample["species"].to_list(),
        lineage=sample["domain"].str.to_lowercase().to_list(),
    )
