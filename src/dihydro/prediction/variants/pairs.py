"""A tRNA and one mutant of it, as objects to draw side by side."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dihydro.features.sums import Doubles
from dihydro.prediction.naming import identities
from dihydro.prediction.numbered import Trna
from dihydro.prediction.trna_table import labels_along, steps_from_five_prime, structures
from dihydro.prediction.variants.mutants import INSERTED, Mutants
from dihydro.sequences import Indices, U, decode
from dihydro.trna.sprinzl import INTRON_COLUMN


class Pair(NamedTuple):
    """`replaced` and `new` are the indices, in each one's `sequence`, of the bases that differ."""

    reference: Trna
    mutant: Trna | None  # None if it is unfolded
    replaced: range
    new: range


def pair_of(mutants: Mutants, mutant: int) -> Pair:
    loci, edits = mutants.loci, mutants.edits
    gene, start = edits.genes[mutant], int(edits.starts[mutant])
    reference, five_prime = loci.trnas[gene], int(loci.cloverleaves.first[gene])
    replaced = _within(reference, start - five_prime, int(edits.stops[mutant]) - start)
    found = mutants.cloverleaves.take(mutants.cloverleaves.records == mutant)
    if not len(found):
        return Pair(reference, None, replaced, range(0))

    gene_bases, steps = slice(found.first[0], found.last[0] + 1), steps_from_five_prime(found)
    identity = identities(found, loci.organisms.lineages[[gene]])
    is_scored = (mutants.batch.bases[gene_bases] == U) & (mutants.columns[gene_bases] != INTRON_COLUMN)
    scores = _drawn_scores(mutants, np.arange(gene_bases.start, gene_bases.stop)).tolist()
    changed = replace(
        reference,
        amino_acid=identity["amino_acid"][0],
        anticodon=identity["anticodon"][0],
        isotype=identity["isotype"][0],
        sequence=decode(mutants.batch.bases[gene_bases]),
        sprinzl=labels_along(steps)[0],
        structure=structures(found, steps)[0],
        scores=tuple(score if uridine else None for score, uridine in zip(scores, is_scored, strict=True)),
    )
    if changed.sequence == reference.sequence:  # as inside an inversion
        return Pair(reference, changed, range(0), range(0))
    in_mutants = start - loci.batch.offsets[gene] + mutants.batch.offsets[mutant]
    new = _within(changed, int(in_mutants - gene_bases.start), int(edits.sizes[mutant]))
    return Pair(reference, changed, replaced, new)


def _drawn_scores(mutants: Mutants, sites: Indices) -> Doubles:
    """A uridine that moves only within the noise keeps its score, so that no D appears without its row."""
    origins = mutants.origins[sites]
    is_steady = (origins != INSERTED) & (mutants.loci.batch.bases[origins] == U) & ~mutants.moves(sites)
    return np.where(is_steady, mutants.loci.scores[origins], mutants.scores[sites])


def _within(trna: Trna, start: int, size: int) -> range:
    return range(max(start, 0), min(start + size, len(trna.sequence)))
