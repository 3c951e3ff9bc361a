"""The fourth stage: a score for each uridine that could matter."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.formats.output.writers import round_scores
from dihydro.formats.sequences.centres import centre_sites
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.models.protocol import Model, TrnaUridines
from dihydro.prediction.enzymes import ENZYMES, enzymes_at
from dihydro.prediction.locate import Located
from dihydro.prediction.naming import Named
from dihydro.prediction.options import Options
from dihydro.sequences import A, Batch, Indices, U
from dihydro.trna.cloverleaves import Cloverleaves

# Scores are listed and called as they are written, with six digits, so 0.4999996 is a D. Rounding is slow,
# so only the scores above this share of a bar are rounded to see whether they reach it.
NEARLY = 1 - 1e-5


class Sites(NamedTuple):
    """Scored uridines. Outside tRNA, the molecule and the column are -1."""

    indices: Indices  # in the batch's buffer
    molecules: Indices  # rows of the cloverleaves
    columns: Indices  # of LABELS, or INTRON_COLUMN
    scores: Doubles

    def take(self, rows: Indices | NDArray[np.bool_]) -> "Sites":
        return Sites(self.indices[rows], self.molecules[rows], self.columns[rows], self.scores[rows])

    def calls(self) -> "Sites":
        near = self.take(self.scores >= CALL_THRESHOLD * NEARLY)
        return near.take(round_scores(near.scores) >= CALL_THRESHOLD)


@dataclass(frozen=True)
class Scored(Named):
    by_molecule: Sites  # every uridine of every cloverleaf, in their order and from 5′ to 3′
    in_trna: Sites  # those of them that the batch reports on, each once
    outside: Sites  # the others that it reports on; none if none could be listed or called
    uridines_outside: int  # scored or not
    knocked_out: int  # the calls that the option `without` took away


def score(named: Named, model: Model, options: Options) -> Scored:
    batch, found = named.batch, named.cloverleaves
    uridines = trna_uridines(batch, found)
    scores = model.score_trnas(batch, found, uridines, named.organisms)
    scores[found.pseudogene[uridines.molecules]] = 0  # it yields no tRNA for the enzymes to act on
    wild_type = Sites(*uridines, scores)

    enzymes = enzymes_at(named.organisms.lineages[uridines.molecules], uridines.columns)
    lost = np.isin(enzymes, [ENZYMES.index(name) for name in options.without])
    by_molecule = Sites(*uridines, np.where(lost, 0, scores))

    centres = centre_sites(batch) if options.centre else None
    reported = _reported(named, uridines, centres)
    in_trna = by_molecule.take(reported)
    on_given_strand = in_trna.indices[~found.reverse[in_trna.molecules]]
    outside, uridines_outside = _score_outside(named, on_given_strand, centres, model, options)
    knocked_out = len(wild_type.take(reported[lost[reported]]).calls().indices)
    return Scored(
        **vars(named),
        by_molecule=by_molecule,
        in_trna=in_trna,
        outside=outside,
        uridines_outside=uridines_outside,
        knocked_out=knocked_out,
    )


def trna_uridines(batch: Batch, found: Cloverleaves) -> TrnaUridines:
    """On the minus strand, a tRNA's uridine is an A of the record."""
    molecules, indices, columns = found.along()
    uridine = batch.bases[indices] == np.where(found.reverse, A, U)[molecules]
    return TrnaUridines(indices[uridine], molecules[uridine], columns[uridine])


def scores_outside(model: Model, options: Options) -> bool:
    """Whether a uridine outside tRNA could be listed or called. By default none can, which saves time."""
    return model.outside.ceiling >= min(options.least_score, CALL_THRESHOLD) * NEARLY


def _reported(located: Located, uridines: TrnaUridines, centres: Indices | None) -> Indices:
    """The rows of `uridines` that the batch reports on. Neighbouring genes may share one."""
    # An A and a U never have the same index, so the strand needs no looking at.
    indices, rows = np.unique(uridines.indices, return_index=True)
    if centres is not None:
        return rows[np.isin(indices, centres)]
    batch = located.batch
    return rows[batch.owns(indices) | (indices < batch.opening)]


def _score_outside(
    located: Located, in_trna: Indices, centres: Indices | None, model: Model, options: Options
) -> tuple[Sites, int]:
    """The scored uridines that are not `in_trna`, and how many there are, scored or not."""
    batch = located.batch
    if centres is not None:
        indices = np.setdiff1d(centres, in_trna)
        count = len(indices)
    elif scores_outside(model, options):
        other = np.zeros(len(batch.bases), np.bool_)
        np.equal(batch.bases[batch.own], U, out=other[batch.own])
        other[in_trna] = other[located.ceded.start : located.ceded.stop] = False
        indices = np.flatnonzero(other)
        count = len(indices)
    else:
        indices = np.empty(0, np.int64)
        count = located.uridines - len(in_trna)
    scores = model.outside.score(batch, indices) if len(indices) else np.empty(0)
    nowhere = np.broadcast_to(np.int64(-1), len(indices))
    return Sites(indices, nowhere, nowhere, scores), count
