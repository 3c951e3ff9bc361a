"""Score the uridines of one batch, and make the rows of those to be listed."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.formats.output.writers import round_scores
from dihydro.formats.sequences.centres import centre_sites
from dihydro.lineages import LINEAGES, lineage_index
from dihydro.models.bundled import Model, load_model
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.models.position_rule import PositionRule
from dihydro.models.trna_model import TrnaModel
from dihydro.models.window import WindowModel
from dihydro.prediction.locator import locate
from dihydro.prediction.options import Options
from dihydro.prediction.trna_table import identities, texts
from dihydro.sequences import COMPLEMENT, A, Batch, Indices, U
from dihydro.trna.cloverleaves import Cloverleaves
from dihydro.trna.coding import coding_records
from dihydro.trna.sprinzl import E_COLI_ENZYMES, EUKARYOTE_ENZYMES, INTRON, LABELS

# Scores are listed and called as they are written, with six digits, so 0.4999996 is a D.
_ROUNDING = 1 - 1e-5

_SPRINZL = [*LABELS, INTRON, None]
_ENZYMES = {
    "eukaryote": EUKARYOTE_ENZYMES,
    "bacteria": {label: f"{name} (E. coli)" for label, name in E_COLI_ENZYMES.items()},
}
_ENZYME_AT = [_ENZYMES.get(lineage, {}).get(label or "") for lineage in (*LINEAGES, "") for label in _SPRINZL]


class Result(NamedTuple):
    """What became of one batch. `sites` has the columns of `predict`."""

    batch: Batch
    cloverleaves: Cloverleaves
    lineages: Indices  # of each cloverleaf: an index in LINEAGES, or -1
    scores: Doubles  # [cloverleaf, column of LABELS]: NaN but for the uridines
    sites: pl.DataFrame
    counts: Counter[str]


class _Sites(NamedTuple):
    """Uridines. Outside tRNA, the molecule and the column are -1."""

    indices: Indices
    molecules: Indices
    columns: Indices
    scores: Doubles

    def take(self, rows: Indices | NDArray[np.bool_]) -> "_Sites":
        return _Sites(self.indices[rows], self.molecules[rows], self.columns[rows], self.scores[rows])


def infer_lineages(found: Cloverleaves, lineage: str) -> Indices:
    """As the default model infers them."""
    model = load_model("default")
    assert isinstance(model, TrnaModel)
    return model.infer(found, lineage)


def score_batch(batch: Batch, model: Model, options: Options) -> Result:
    found, unfitted = locate(batch, options)
    # A tRNA gene may overlap a reading frame in the genome, but it is no part of that mRNA.
    in_coding = coding_records(batch)[found.records] & ~np.isin(found.records, list(batch.genes))
    found = found.take(~in_coding)

    centres = centre_sites(batch) if options.centre else None
    in_trna, lineages = _score_trnas(batch, found, model, options.lineage)
    scores = np.full((len(found), len(LABELS) + 1), np.nan)
    scores[in_trna.molecules, in_trna.columns] = in_trna.scores
    # Neighbouring genes may share a base.
    in_trna = in_trna.take(
        np.unique(2 * in_trna.indices + found.reverse[in_trna.molecules], return_index=True)[1]
    )
    in_trna = in_trna.take(
        batch.owns(in_trna.indices) if centres is None else np.isin(in_trna.indices, centres)
    )

    is_other = np.zeros(len(batch.bases), np.bool_)
    if centres is None:
        own = slice(batch.head, len(batch.bases) - batch.tail)
        np.equal(batch.bases[own], U, out=is_other[own])
    else:
        is_other[centres] = True
    is_other[in_trna.indices[~found.reverse[in_trna.molecules]]] = False
    elsewhere = _score_others(batch, is_other, model, options)

    listed = _Sites(
        *map(np.concatenate, zip(*(_select(sites, options) for sites in (in_trna, elsewhere)), strict=True))
    )
    table = _table(batch, found, lineages, listed.take(np.argsort(listed.indices, kind="stable")), options)

    owned, others = batch.owns(found.first), int(np.count_nonzero(is_other))
    other_calls = _count_calls(elsewhere.scores)
    counts = Counter(
        trnas=int((owned & ~found.fragment).sum()),
        fragments=int((owned & found.fragment).sum()),
        archaeal=int((owned & (lineages == LINEAGES.index("archaea"))).sum()),
        unfitted=unfitted,
        in_coding=int(in_coding.sum()),
        uridines=len(in_trna.indices) + others,
        other_uridines=others,
        calls=_count_calls(in_trna.scores) + other_calls,
        other_calls=other_calls,
    )
    return Result(batch, found, lineages, scores[:, :-1], table, counts)


def _score_trnas(batch: Batch, found: Cloverleaves, model: Model, lineage: str) -> tuple[_Sites, Indices]:
    molecules, indices, columns = found.along()
    uridine = batch.bases[indices] == np.where(found.reverse, A, U)[molecules]
    molecules, indices, columns = molecules[uridine], indices[uridine], columns[uridine]
    if isinstance(model, TrnaModel):
        by_column, lineages = model.score(found, lineage)
        return _Sites(indices, molecules, columns, by_column[molecules, columns]), lineages
    if isinstance(model, PositionRule):
        scores = model.rates_in(lineage)[columns]
    else:
        scores, reverse, size = np.empty(len(indices)), found.reverse[molecules], len(batch.bases)
        scores[~reverse] = model.score(batch, indices[~reverse])
        if reverse.any():
            other_strand = Batch(
                COMPLEMENT.take(batch.bases[::-1]), size - batch.offsets[::-1], batch.ids[::-1]
            )
            scores[reverse] = model.score(other_strand, size - 1 - indices[reverse])
    return _Sites(indices, molecules, columns, scores), infer_lineages(found, lineage)


def _score_others(batch: Batch, is_other: NDArray[np.bool_], model: Model, options: Options) -> _Sites:
    """Uridines outside tRNA. They are left out when none could be listed or called."""
    if isinstance(model, WindowModel):
        scorer, ceiling = model.score, 1.0
    elif isinstance(model, TrnaModel) and model.other:
        scorer, ceiling = model.other.score, model.other.ceiling
    else:
        scorer, ceiling = None, float(model.rates[-1].max())
    matter = ceiling >= min(options.least_score, CALL_THRESHOLD) * _ROUNDING
    indices = np.flatnonzero(is_other) if matter else np.empty(0, np.int64)
    scores = scorer(batch, indices) if scorer and len(indices) else np.full(len(indices), ceiling)
    nowhere = np.broadcast_to(np.int64(-1), len(indices))
    return _Sites(indices, nowhere, nowhere, scores)


def _count_calls(scores: Doubles) -> int:
    return int((round_scores(scores[scores >= CALL_THRESHOLD * _ROUNDING]) >= CALL_THRESHOLD).sum())


def _select(sites: _Sites, options: Options) -> _Sites:
    """The sites that may be listed, and a few more that rounding decides."""
    least = options.least_score
    if options.top and options.top < len(sites.scores):
        least = np.partition(sites.scores, -options.top)[-options.top]
    return sites.take(sites.scores >= least * _ROUNDING) if least else sites


def _table(
    batch: Batch, found: Cloverleaves, lineages: Indices, sites: _Sites, options: Options
) -> pl.DataFrame:
    # Each list ends with the value for uridines outside tRNA, which the molecule -1 picks.
    molecules, records = sites.molecules, batch.records_of(sites.indices)
    lineage = np.append(lineages, lineage_index(options.lineage))[molecules]
    amino_acids, anticodons = identities(found, lineages)
    score = round_scores(sites.scores)
    called = score >= CALL_THRESHOLD
    enzyme = lineage % (len(LINEAGES) + 1) * len(_SPRINZL) + sites.columns % len(_SPRINZL)
    table = pl.DataFrame(
        {
            "sequence_id": texts(batch.ids, records),
            "position": batch.positions_of(sites.indices, records),
            "strand": texts("+-", np.append(found.reverse, 0)[molecules]),
            "context": texts(["trna", "fragment", "other"], np.append(found.fragment, 2)[molecules]),
            "trna": (amino_acids + "-" + anticodons).extend_constant(None, 1).gather(molecules),
            "sprinzl": texts(_SPRINZL, sites.columns),
            "lineage": texts([*LINEAGES, None], lineage),
            "enzyme": texts(_ENZYME_AT, np.where(called, enzyme, -1)),
            "score": score,
            "call": texts("UD", called.astype(np.int64)),
        }
    )
    return table.filter(pl.col("score") >= options.least_score) if options.least_score else table
