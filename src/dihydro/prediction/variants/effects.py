"""Compare mutants with their reference, site by site: the rows of `dihydro variants`."""

from collections import Counter

import numpy as np
import polars as pl

from dihydro.formats.output.writers import round_scores
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.columns import sprinzl_labels, texts
from dihydro.prediction.variants.loci import FLANK
from dihydro.prediction.variants.mutants import INSERTED, Mutants
from dihydro.sequences import Indices, U, spans

# From the surest to the least. A variant is counted once, under the first that it has.
EFFECTS = ("lost", "gained", "unfolded", "weaker", "stronger", "none", "mismatch", "outside")
COLUMNS = (
    "sequence_id", "variant", "gene", "trna", "variant_sprinzl", "position", "sprinzl", "ref_score",
    "alt_score", "delta", "effect", "ref", "alt", "variant_position", "filter", "carriers", "sample",
    "genotype", "allele_fraction",
)  # fmt: skip
_SITE_SCHEMA = {
    "position": pl.Int64,
    "sprinzl": pl.String,
    "ref_score": pl.Float64,
    "alt_score": pl.Float64,
    "delta": pl.Float64,
}
GENE_SCHEMA = dict.fromkeys(["gene", "trna", "variant_sprinzl", "effect"], pl.String) | _SITE_SCHEMA


def effect_rows(mutants: Mutants) -> pl.DataFrame:
    """A row for each changed site of each mutant, and one if none changes or it is unfolded.

    The columns are `GENE_SCHEMA`, `mutant`, and `mutant_sprinzl`: the new label of a uridine that stays.
    """
    loci, edits, folded = mutants.loci, mutants.edits, mutants.folded
    changed = pl.concat([_lost(mutants), _gained(mutants), _moved(mutants)], how="diagonal")
    siteless = np.flatnonzero(~folded | ~np.isin(np.arange(len(folded)), changed["mutant"].to_numpy()))
    others = pl.DataFrame({"mutant": siteless, "effect": texts(["unfolded", "none"], folded[siteless] * 1)})
    rows = pl.concat([changed, others], how="diagonal").sort(
        "mutant", "position", nulls_last=True, maintain_order=True
    )

    mutant_of = rows["mutant"].to_numpy()
    genes = edits.genes[mutant_of]
    kinds = [f"{trna.amino_acid}-{trna.anticodon}" if trna.amino_acid else None for trna in loci.trnas]
    return rows.with_columns(
        gene=texts([trna.gene for trna in loci.trnas], genes),
        trna=texts(kinds, genes),
        variant_sprinzl=sprinzl_labels(loci.columns[_first_changed(mutants)][mutant_of]),
    )


def count_variants(rows: pl.DataFrame) -> Counter[str]:
    """How many variants have each effect as their surest. `index` tells the variant of each row."""
    surest = (
        rows.select("index", pl.col("effect").cast(pl.Enum(EFFECTS)))
        .sort("effect")
        .unique("index", keep="first")
    )
    return Counter(dict(surest["effect"].value_counts().iter_rows()))


def _first_changed(mutants: Mutants) -> Indices:
    """For each edit, the gene's first base that it replaces, or the base on the 5′ side of an insertion."""
    edits = mutants.edits
    five_primes = mutants.loci.cloverleaves.first[edits.genes]
    return np.maximum(edits.starts - (edits.starts == edits.stops), five_primes)


def _lost(mutants: Mutants) -> pl.DataFrame:
    """Called uridines that the edit deletes, or replaces by another base."""
    loci, edits = mutants.loci, mutants.edits
    mutant_of, sites = spans(edits.starts, edits.stops - edits.starts)
    in_mutants = (mutants.batch.offsets[:-1] - loci.batch.offsets[edits.genes])[mutant_of] + sites
    stays = sites - edits.starts[mutant_of] < edits.sizes[mutant_of]
    in_mutants = in_mutants[stays]
    stays[stays] = (mutants.origins[in_mutants] == sites[stays]) & (mutants.batch.bases[in_mutants] == U)
    lost = (loci.scores[sites] >= CALL_THRESHOLD) & ~stays
    mutant_of, sites = mutant_of[lost], sites[lost]
    return _sites(
        "lost",
        mutant_of,
        loci.positions[sites],
        loci.columns[sites],
        loci.scores[sites],
        np.zeros(len(sites)),
    )


def _gained(mutants: Mutants) -> pl.DataFrame:
    """Called uridines where the reference has none. An inserted one has its left neighbour's position."""
    loci = mutants.loci
    sites = np.flatnonzero(mutants.scores >= CALL_THRESHOLD)
    origins = mutants.origins[sites]
    new = (origins == INSERTED) | (loci.batch.bases[origins] != U)
    sites, origins = sites[new], origins[new]
    mutant_of = mutants.batch.records_of(sites)
    stops = mutants.edits.stops[mutant_of]
    to_the_left = np.where(loci.reverse[mutants.edits.genes[mutant_of]], stops, stops - 1)
    positions = loci.positions.take(np.where(origins == INSERTED, to_the_left, origins), mode="clip")
    return _sites(
        "gained", mutant_of, positions, mutants.columns[sites], np.zeros(len(sites)), mutants.scores[sites]
    )


def _moved(mutants: Mutants) -> pl.DataFrame:
    """Uridines that stay in a cloverleaf, and whose scores move by more than the noise."""
    loci = mutants.loci
    sites = np.flatnonzero((mutants.batch.bases == U) & (mutants.origins != INSERTED))
    origins = mutants.origins[sites]
    moved = np.flatnonzero((loci.batch.bases[origins] == U) & mutants.moves(sites))
    moved = moved[mutants.folded[mutants.batch.records_of(sites[moved])]]
    sites, origins = sites[moved], origins[moved]
    columns = np.where(loci.columns[origins] == FLANK, mutants.columns[sites], loci.columns[origins])
    mutant_of = mutants.batch.records_of(sites)
    rows = _sites(
        "weaker", mutant_of, loci.positions[origins], columns, loci.scores[origins], mutants.scores[sites]
    )
    return rows.with_columns(
        effect=pl.when(pl.col("delta") > 0).then(pl.lit("stronger")).otherwise("effect"),
        mutant_sprinzl=sprinzl_labels(mutants.columns[sites]),
    )


def _sites(
    effect: str,
    mutant_of: Indices,
    positions: Indices,
    columns: Indices,
    before: np.ndarray,
    after: np.ndarray,
) -> pl.DataFrame:
    values = positions, sprinzl_labels(columns), before, after, round_scores(after - before)
    sites = pl.DataFrame(dict(zip(_SITE_SCHEMA, values, strict=True)), _SITE_SCHEMA)
    return sites.with_columns(mutant=mutant_of, effect=pl.lit(effect))
