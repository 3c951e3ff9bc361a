"""The fifth stage: a score for each uridine of each gene."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.formats.output.writers import round_scores
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.models.protocol import Model, TrnaUridines
from dihydro.prediction.enzymes import are_lost, makers_at
from dihydro.prediction.naming import Named
from dihydro.prediction.options import Options
from dihydro.sequences import Batch, Indices, U
from dihydro.trna.cloverleaves import Cloverleaves

# Scores are listed and called as they are written, with six digits, so 0.4999996 is a D. Rounding is slow,
# so only the scores above this share of a threshold are rounded to see whether they reach it.
NEARLY = 1 - 1e-5


class Sites(NamedTuple):
    """Scored uridines. Outside tRNA, the molecule and the column are -1."""

    places: Indices  # among the `Records`
    molecules: Indices  # rows of the genes
    columns: Indices  # of LABELS, or INTRON_COLUMN
    scores: Doubles

    def take(self, rows: Indices | NDArray[np.bool_]) -> "Sites":
        return Sites(self.places[rows], self.molecules[rows], self.columns[rows], self.scores[rows])

    def calls(self) -> "Sites":
        near = self.take(self.scores >= CALL_THRESHOLD * NEARLY)
        return near.take(round_scores(near.scores) >= CALL_THRESHOLD)


@dataclass(frozen=True)
class Scored(Named):
    by_molecule: Sites  # the uridines of every gene, in their order and from 5′ to 3′
    uridines: Indices  # where each of those lies in `sequences`
    in_trna: Sites  # the same uridines by place, with one that neighbouring genes share given once
    knocked_out: int  # the calls that the option `without` took away


def score(named: Named, model: Model, options: Options) -> Scored:
    found = named.cloverleaves
    uridines = trna_uridines(named.sequences, found)
    scores = model.score_trnas(named.sequences, found, uridines, named.classification)
    scores[found.pseudogene[uridines.molecules]] = 0  # it yields no tRNA for the enzymes to act on
    places = named.places_of(uridines.indices, uridines.molecules)
    wild_type, indices = Sites(places, uridines.molecules, uridines.columns, scores), uridines.indices
    if options.centre:
        centres = named.records.offsets[:-1] + named.records.lengths // 2
        is_centre = places == centres[named.record_of[uridines.molecules]]
        wild_type, indices = wild_type.take(is_centre), indices[is_centre]

    lost = are_lost(makers_at(named.makers, wild_type.molecules, wild_type.columns), options.without)
    by_molecule = wild_type._replace(scores=np.where(lost, 0, wild_type.scores))
    # A uridine of the minus strand is an A of the record, so no place has one on both strands.
    once = np.unique(by_molecule.places, return_index=True)[1]
    knocked_out = len(wild_type.take(once[lost[once]]).calls().places)
    return Scored(
        **vars(named),
        by_molecule=by_molecule,
        uridines=indices,
        in_trna=by_molecule.take(once),
        knocked_out=knocked_out,
    )


def trna_uridines(sequences: Batch, found: Cloverleaves) -> TrnaUridines:
    """The uridines of cloverleaves that run from 5′ to 3′ in `sequences`."""
    molecules, indices, columns = found.along()
    uridine = sequences.bases[indices] == U
    return TrnaUridines(indices[uridine], molecules[uridine], columns[uridine])
