"""Scores along the few records that are most worth a look outside tRNA."""

from typing import NamedTuple

import numpy as np

from dihydro.features.sums import Doubles
from dihydro.formats.output.writers import round_scores
from dihydro.models.protocol import Outside
from dihydro.prediction.genes import Genes
from dihydro.prediction.numbered import Trna, trnas_of
from dihydro.prediction.runs import Result
from dihydro.sequences import Batch, Indices, Input, U

LONGEST_TRACK = 50_000  # bases: longer than nearly every transcript


class Track(NamedTuple):
    id: str
    input: Input
    organism: str | None
    sequence: str
    positions: Indices  # of the uridines outside tRNAs, from 1
    scores: Doubles
    trnas: list[Trna]


class BestTracks:
    """Keeps the records, mostly not tRNA, that have the best listed sites, or else come first.

    The results that it is given must have all their bases.
    """

    def __init__(self, outside: Outside, most: int) -> None:
        self.outside, self.most = outside, most
        self.records = 0  # that could have had a track
        self.too_long = 0
        self._kept: list[tuple[float, Track]] = []

    @property
    def by_score(self) -> bool:
        """Whether listed scores chose the tracks."""
        return bool(self._kept and self._kept[0][0])

    def count_too_long(self, genes: Genes) -> None:
        self.too_long += int((genes.records.lengths > LONGEST_TRACK).sum())

    def add(self, result: Result) -> None:
        scored, lengths = result.scored, result.scored.records.lengths
        in_trna = np.bincount(scored.record_of, scored.cloverleaves.lengths, len(lengths))
        records = np.flatnonzero((lengths > 2 * in_trna) & (lengths <= LONGEST_TRACK))
        self.records += len(records)

        listed = result.listed.take(result.listed.molecules < 0)
        best = np.zeros(len(lengths))
        np.maximum.at(best, scored.records.holding(listed.places), listed.scores)
        to_beat = self._kept[-1][0] if len(self._kept) == self.most else -1
        for record in records[np.argsort(-best[records], kind="stable")[: self.most]].tolist():
            if best[record] > to_beat:
                self._kept.append((best[record], _unscored(result, record)))
        self._kept = sorted(self._kept, key=lambda pair: -pair[0])[: self.most]

    def tracks(self) -> list[Track]:
        """Score every uridine of the kept records, since a run scores only those that it could list."""
        return [
            track._replace(
                scores=round_scores(self.outside.score(Batch.of([track.sequence]), track.positions - 1))
            )
            if len(track.positions)
            else track
            for _, track in self._kept
        ]


def _unscored(result: Result, record: int) -> Track:
    batch, scored = result.batch, result.scored
    assert batch is not None
    start, stop = batch.offsets[record : record + 2]
    uridines = np.flatnonzero(batch.bases[start:stop] == U) + start
    others = np.setdiff1d(uridines, scored.in_trna.places)
    return Track(
        batch.ids[record],
        scored.records.input_of(record),
        scored.organism_names[int(scored.organism_of_record[record])],
        batch.sequence(record),
        others - start + 1,
        np.empty(0),
        trnas_of(scored, np.flatnonzero(scored.record_of == record)),
    )
