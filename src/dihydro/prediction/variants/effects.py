"""Compare mutants with their reference, site by site: the rows of `dihydro variants`."""

import numpy as np
import polars as pl

from dihydro.formats.output.writers import round_scores
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.columns import sprinzl_labels, texts
from dihydro.prediction.variants.loci import FLANK
from dihydro.prediction.variants.mutants import INSERTED, Mutants
from dihydro.sequences import Indices, U, spans

EFFECTS = ("lost", "gained", "weaker", "stronger", "none", "unfolded", "outside")
COLUMNS = (
    "sequence_id", "variant", "gene", "trna", "variant_sprinzl", "position", "sprinzl", "ref_score",
    "alt_score", "delta", "effect",
)  # fmt: skip
_SITE_SCHEMA = {
    "position": pl.Int64,
    "sprinzl": pl.String,
    "ref_score": pl.Float64,
    "alt_score": pl.Float64,
    "delta": pl.Float64,
}


def effect_rows(mutants: Mutants, noise: float) -> pl.DataFrame:
    """The columns from `gene` on, and `mutant`: a row for each changed site, or one if none changes."""
    loci, edits = mutants.loci, mutants.edits
    changed = pl.concat([_lost(mutants), _gained(mutants), _moved(mutants, noise)])
    changed = changed.filter(mutants.folded[changed["mutant"].to_numpy()])
    quiet = np.setdiff1d(np.arange(len(edits.genes)), changed["mutant"].to_numpy())
    unchanged = pl.DataFrame(
        {"mutant": quiet, "effect": texts(["unfolded", "none"], mutants.folded[quiet] * 1)}
    )
    rows = pl.concat([changed, unchanged], how="diagonal").sort("mutant", "position")

    own = rows["mutant"].to_numpy()
    genes = edits.genes[own]
    kinds = [f"{trna.amino_acid}-{trna.anticodon}" if trna.amino_acid else None for trna in loci.trnas]
    return rows.with_columns(
        gene=texts([trna.gene for trna in loci.trnas], genes),
        trna=texts(kinds, genes),
        variant_sprinzl=sprinzl_labels(loci.columns[first_changed(mutants)][own]),
    )


def outside_rows(variants: pl.DataFrame) -> pl.DataFrame:
    empty = dict.fromkeys(["gene", "trna", "variant_sprinzl"], pl.String) | _SITE_SCHEMA
    return variants.with_columns(
        **{name: pl.lit(None, dtype) for name, dtype in empty.items()}, effect=pl.lit("outside")
    )


def first_changed(mutants: Mutants) -> Indices:
    """For each edit, the gene's first base that it replaces, or the base on the 5′ side of an insertion."""
    edits = mutants.edits
    five_primes = mutants.loci.cloverleaves.first[edits.genes]
    return np.maximum(edits.starts - (edits.starts == edits.stops), five_primes)


def _lost(mutants: Mutants) -> pl.DataFrame:
    """Called uridines that the edit deletes, or replaces by another base."""
    loci, edits = mutants.loci, mutants.edits
    owners, sites = spans(edits.starts, edits.stops - edits.starts)
    # New bases take the places of the old from the edit's start, as far as they go.
    steps = sites - edits.starts[owners]
    replaced = steps < edits.sizes[owners]
    first_new_bases = np.cumsum(edits.sizes) - edits.sizes
    stays = np.zeros(len(sites), np.bool_)
    stays[replaced] = edits.bases[(first_new_bases[owners] + steps)[replaced]] == U
    lost = (loci.scores[sites] >= CALL_THRESHOLD) & ~stays
    owners, sites = owners[lost], sites[lost]
    return _sites(
        "lost", owners, loci.positions[sites], loci.columns[sites], loci.scores[sites], np.zeros(len(sites))
    )


def _gained(mutants: Mutants) -> pl.DataFrame:
    """Called uridines where the reference has none. An inserted one has its left neighbour's position."""
    loci = mutants.loci
    sites = np.flatnonzero(mutants.scores >= CALL_THRESHOLD)
    origins = mutants.origins[sites]
    new = (origins == INSERTED) | (loci.batch.bases[origins] != U)
    sites, origins = sites[new], origins[new]
    owners = mutants.batch.records_of(sites)
    stops = mutants.edits.stops[owners]
    to_the_left = np.where(loci.reverse[mutants.edits.genes[owners]], stops, stops - 1)
    positions = loci.positions.take(np.where(origins == INSERTED, to_the_left, origins), mode="clip")
    return _sites(
        "gained", owners, positions, mutants.columns[sites], np.zeros(len(sites)), mutants.scores[sites]
    )


def _moved(mutants: Mutants, noise: float) -> pl.DataFrame:
    """Uridines that stay, and whose scores move by more than the noise."""
    loci = mutants.loci
    sites = np.flatnonzero((mutants.batch.bases == U) & (mutants.origins != INSERTED))
    origins = mutants.origins[sites]
    moved = (loci.batch.bases[origins] == U) & (np.abs(mutants.scores[sites] - loci.scores[origins]) > noise)
    sites, origins = sites[moved], origins[moved]
    columns = np.where(loci.columns[origins] == FLANK, mutants.columns[sites], loci.columns[origins])
    owners = mutants.batch.records_of(sites)
    rows = _sites(
        "weaker", owners, loci.positions[origins], columns, loci.scores[origins], mutants.scores[sites]
    )
    return rows.with_columns(effect=pl.when(pl.col("delta") > 0).then(pl.lit("stronger")).otherwise("effect"))


def _sites(
    effect: str, owners: Indices, positions: Indices, columns: Indices, before: np.ndarray, after: np.ndarray
) -> pl.DataFrame:
    values = positions, sprinzl_labels(columns), before, after, round_scores(after - before)
    sites = pl.DataFrame(dict(zip(_SITE_SCHEMA, values, strict=True)), _SITE_SCHEMA)
    return sites.with_columns(mutant=owners, effect=pl.lit(effect))
