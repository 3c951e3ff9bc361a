"""Compare mutants with their reference, site by site: the rows of `dihydro variants`."""

from collections import Counter
from typing import Any, NamedTuple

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
GENE_SCHEMA: dict[str, Any] = dict.fromkeys(["ref_score", "alt_score", "delta"], pl.Float64)
GENE_SCHEMA |= {"position": pl.Int64}
GENE_SCHEMA |= dict.fromkeys(["gene", "trna", "variant_sprinzl", "sprinzl", "effect"], pl.String)
_LOST, _GAINED, _UNFOLDED, _WEAKER, _STRONGER, _NONE, *_ = range(len(EFFECTS))


class _Sites(NamedTuple):
    """Rows as arrays, or as one value for all. Numbers are NaN, and columns FLANK, where there is no site."""

    mutant: Indices
    effect: Any  # its index in EFFECTS
    position: Any
    column: Any
    mutant_column: Any
    before: Any
    after: Any


def effect_rows(mutants: Mutants) -> pl.DataFrame:
    """A row for each changed site of each mutant, and one if none changes or it is unfolded.

    The columns are `GENE_SCHEMA`, `mutant`, and `mutant_sprinzl`: the new label of a uridine that stays.
    """
    loci, edits, folded = mutants.loci, mutants.edits, mutants.folded
    changed = [_lost(mutants), _gained(mutants), _moved(mutants)]
    is_changed = np.isin(np.arange(len(folded)), np.concatenate([each.mutant for each in changed]))
    siteless = np.flatnonzero(~folded | ~is_changed)
    effects, blank = np.where(folded[siteless], _NONE, _UNFOLDED), np.full(len(siteless), np.nan)
    others = _Sites(siteless, effects, blank, FLANK, FLANK, blank, blank)
    parts = [np.broadcast_arrays(*each) for each in [*changed, others]]
    sites = _Sites(*map(np.concatenate, zip(*parts, strict=True)))
    order = np.lexsort([sites.position, sites.mutant])
    sites = _Sites(*(values[order] for values in sites))

    genes = edits.genes[sites.mutant]
    kinds = [f"{trna.amino_acid}-{trna.anticodon}" if trna.amino_acid else None for trna in loci.trnas]
    columns = {
        "mutant": sites.mutant,
        "gene": texts([trna.gene for trna in loci.trnas], genes),
        "trna": texts(kinds, genes),
        "variant_sprinzl": sprinzl_labels(loci.columns[_first_changed(mutants)][sites.mutant]),
        "position": pl.Series(sites.position, nan_to_null=True).cast(pl.Int64),
        "sprinzl": sprinzl_labels(sites.column),
        "mutant_sprinzl": sprinzl_labels(sites.mutant_column),
        "ref_score": sites.before,
        "alt_score": sites.after,
        "delta": round_scores(sites.after - sites.before),
        "effect": texts(EFFECTS, sites.effect),
    }
    return pl.DataFrame(columns, nan_to_null=True)


def count_variants(rows: pl.DataFrame) -> Counter[str]:
    """How many variants have each effect as their surest. `index` tells the variant of each row."""
    ranked = rows.select("index", pl.col("effect").cast(pl.Enum(EFFECTS)))
    surest = ranked.sort("effect").unique("index", keep="first")
    return Counter(dict(surest["effect"].value_counts().iter_rows()))


def _first_changed(mutants: Mutants) -> Indices:
    """For each edit, the gene's first base that it replaces, or the base on the 5′ side of an insertion."""
    edits = mutants.edits
    five_primes = mutants.loci.cloverleaves.first[edits.genes]
    return np.maximum(edits.starts - (edits.starts == edits.stops), five_primes)


def _lost(mutants: Mutants) -> _Sites:
    """Called uridines that the edit deletes, or replaces by another base."""
    loci, edits = mutants.loci, mutants.edits
    mutant_of, sites = spans(edits.starts, edits.stops - edits.starts)
    in_mutants = (mutants.batch.offsets[:-1] - loci.batch.offsets[edits.genes])[mutant_of] + sites
    stays = sites - edits.starts[mutant_of] < edits.sizes[mutant_of]
    in_mutants = in_mutants[stays]
    stays[stays] = (mutants.origins[in_mutants] == sites[stays]) & (mutants.batch.bases[in_mutants] == U)
    lost = (loci.scores[sites] >= CALL_THRESHOLD) & ~stays
    mutant_of, sites = mutant_of[lost], sites[lost]
    return _Sites(mutant_of, _LOST, loci.positions[sites], loci.columns[sites], FLANK, loci.scores[sites], 0)


def _gained(mutants: Mutants) -> _Sites:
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
    return _Sites(mutant_of, _GAINED, positions, mutants.columns[sites], FLANK, 0, mutants.scores[sites])


def _moved(mutants: Mutants) -> _Sites:
    """Uridines that stay in a cloverleaf, and whose scores move by more than the noise."""
    loci = mutants.loci
    sites = np.flatnonzero((mutants.batch.bases == U) & (mutants.origins != INSERTED))
    origins = mutants.origins[sites]
    moved = np.flatnonzero((loci.batch.bases[origins] == U) & mutants.moves(sites))
    moved = moved[mutants.folded[mutants.batch.records_of(sites[moved])]]
    sites, origins = sites[moved], origins[moved]
    columns = np.where(loci.columns[origins] == FLANK, mutants.columns[sites], loci.columns[origins])
    mutant_of, before, after = mutants.batch.records_of(sites), loci.scores[origins], mutants.scores[sites]
    effects = np.where(after > before, _STRONGER, _WEAKER)
    return _Sites(mutant_of, effects, loci.positions[origins], columns, mutants.columns[sites], before, after)
