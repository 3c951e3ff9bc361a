"""The second stage: what organism each tRNA comes from.

It takes two passes. `Census.add` sees every batch of the run, and only then does `Census.infer`. A record's
tRNAs share one verdict, and the records of an input inform each other.

Each distinct molecule is heard once, however many copies or reads it has. If there are too many, those with
the lowest hashes stand for the rest. So memory is flat, and no verdict depends on order or on batches.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.lineages import LINEAGE_CHOICES
from dihydro.models.protocol import Classification, LineageModel, Pool, Sample
from dihydro.models.trna.molecule import shown
from dihydro.prediction.locate import Located
from dihydro.sequences import Bases, Batch, Indices
from dihydro.trna.cloverleaves import Cloverleaves
from dihydro.trna.sprinzl import LABELS

MOST_HEARD = 2000  # of an input or a record: more than a genome's distinct tRNAs
_REMEMBERED = 16  # surveys and long records: batches come in order, so only the latest are asked for again
_INPUTS_AT_ONCE = 128  # many small files share the fixed cost of a survey, which takes 20 kB for each
# A record is judged by its whole tRNAs, or failing those by its fragments, or else by its pseudogenes.
_WHOLE, _FRAGMENT, _PSEUDOGENE = range(3)
_IN_EUKARYOTE = ("cytosol", "mitochondrion", "plastid")


@dataclass(frozen=True)
class Inferred(Located):
    organisms: Classification


class _Molecules(NamedTuple):
    aligned: Bases
    stated: Indices  # the index in LINEAGE_CHOICES of what the option or the file says
    standing: Indices  # _WHOLE, _FRAGMENT or _PSEUDOGENE
    hashes: NDArray[np.uint64]

    def take(self, rows: Indices | NDArray[np.bool_]) -> "_Molecules":
        return _Molecules(self.aligned[rows], self.stated[rows], self.standing[rows], self.hashes[rows])

    def joined(self, *others: "_Molecules") -> "_Molecules":
        return _Molecules(*map(np.concatenate, zip(self, *others, strict=True)))

    def heard(self, records: Indices) -> Indices:
        """The rows that speak for their records, by record and then by hash."""
        order = np.lexsort([self.hashes, self.standing, records])
        records, standing, hashes = records[order], self.standing[order], self.hashes[order]
        new = np.ones(len(order), np.bool_)
        new[1:] = (records[1:] != records[:-1]) | (hashes[1:] != hashes[:-1])
        kept = new & (standing == standing[np.searchsorted(records, records)])
        order, records = order[kept], records[kept]
        return order[np.arange(len(order)) - np.searchsorted(records, records) < MOST_HEARD]

    def as_record(self) -> "_Molecules":
        """Those that are heard, if all are of one record."""
        return self.take(self.heard(np.zeros(len(self.hashes), np.int64)))

    def by_input(self, numbers: Indices) -> Iterator[tuple[int, "_Molecules"]]:
        """Those that are heard in each of their inputs. There fragments count, and pseudogenes don't."""
        working = self.standing != _PSEUDOGENE
        equals = self._replace(standing=np.full_like(self.standing, _WHOLE)).take(working)
        rows = equals.heard(numbers[working])
        inputs, starts = np.unique(numbers[working][rows], return_index=True)
        for number, own in zip(inputs.tolist(), np.split(rows, starts[1:]), strict=False):
            yield number, equals.take(own)


_NONE = _Molecules(
    np.empty((0, len(LABELS)), np.uint8), np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.uint64)
)


class Census:
    """The evidence of a whole run."""

    def __init__(self, model: LineageModel, lineage: str) -> None:
        self.model, self.lineage = model, lineage
        self.pooling = None if lineage == "each" else model.pooling
        self._inputs: dict[int, _Molecules] = {}  # by the input's number
        self._long_records: dict[int, _Molecules] = {}  # by the record's number in the run
        self._survey = lru_cache(_REMEMBERED)(self._survey_inputs)
        self._long_verdict = lru_cache(_REMEMBERED)(self._judge_long_record)

    def add(self, batch: Batch, found: Cloverleaves) -> None:
        if self.pooling is None:
            return
        molecules = self._molecules(batch, found)
        for record in dict.fromkeys(batch.cut_records):
            number, own = batch.records_before + record, molecules.take(found.records == record)
            heard = self._long_records[number] = own.joined(self._long_records.get(number, _NONE)).as_record()
            if batch.ends(record):
                self._add_to_inputs(heard, np.full(len(heard.hashes), batch.input_of(record).number))
        rows = molecules.heard(found.records)
        rows = rows[~np.isin(found.records[rows], batch.cut_records)]
        self._add_to_inputs(molecules.take(rows), batch.input_numbers(found.records[rows]))

    def infer(self, batch: Batch, found: Cloverleaves) -> Classification:
        """Once every batch has been added, several threads may call this at once."""
        if self.pooling is None or not len(found):
            return self.model.classify_alone(found, self.lineage)
        verdicts, judged = [], []  # for some of the molecules, and which those are
        cut = np.isin(found.records, batch.cut_records)
        for record in np.unique(found.records[cut]).tolist():
            judged.append(np.flatnonzero(found.records == record))
            verdict = self._long_verdict(batch.records_before + record, batch.input_of(record).number)
            verdicts.append(verdict.take(np.zeros_like(judged[-1])))
        molecules, others = self._molecules(batch, found), np.flatnonzero(~cut)
        numbers = batch.input_numbers(found.records)
        groups = np.unique(numbers[others], return_inverse=True)[1] // _INPUTS_AT_ONCE
        for group in np.unique(groups):
            judged.append(rows := others[groups == group])
            verdicts.append(self._judge(molecules.take(rows), found.records[rows], numbers[rows]))
        return Classification.joined(verdicts).take(np.argsort(np.concatenate(judged)))

    def _add_to_inputs(self, molecules: _Molecules, numbers: Indices) -> None:
        for number, heard in molecules.by_input(numbers):
            earlier = self._inputs.get(number)
            self._inputs[number] = heard.joined(earlier).as_record() if earlier else heard

    def _survey_inputs(self, numbers: tuple[int, ...]) -> Pool:
        assert self.pooling is not None
        heard = [self._inputs.get(number, _NONE) for number in numbers]
        every, inputs = _NONE.joined(*heard), np.repeat(range(len(heard)), [len(own.hashes) for own in heard])
        return self.pooling.pool(Sample(every.aligned, every.stated, inputs), len(numbers))

    def _judge_long_record(self, record: int, number: int) -> Classification:
        molecules = self._long_records[record]
        same = np.zeros(len(molecules.hashes), np.int64)
        return self._judge(molecules, same, same + number).take(np.array([0]))

    def _judge(self, molecules: _Molecules, records: Indices, numbers: Indices) -> Classification:
        """The verdict on each molecule's record. `numbers` are their inputs'. Equal reads are judged once."""
        assert self.pooling is not None
        heard = molecules.heard(records)
        surveyed, inputs = np.unique(numbers[heard], return_inverse=True)
        _, record_of, sizes = np.unique(records[heard], return_inverse=True, return_counts=True)
        alone = np.flatnonzero(sizes[record_of] == 1)
        keys = molecules.hashes[heard[alone]] + inputs[alone].astype(np.uint64)
        _, firsts, copy_of = np.unique(keys, return_index=True, return_inverse=True)
        stand_in = record_of.copy()  # for each that is heard: its record, or the first that equals that
        stand_in[alone] = record_of[alone[firsts][copy_of]]
        verdict_of = np.unique(stand_in, return_inverse=True)[1]
        needed = stand_in == record_of
        rows, survey = heard[needed], self._survey(tuple(surveyed.tolist()))
        sample = Sample(molecules.aligned[rows], molecules.stated[rows], inputs[needed])
        verdicts = self.pooling.classify(sample, verdict_of[needed], survey, self.lineage)
        return verdicts.take(verdict_of[np.searchsorted(records[heard], records)])

    def _molecules(self, batch: Batch, found: Cloverleaves) -> _Molecules:
        stated = np.full(len(batch), LINEAGE_CHOICES.index(self.lineage))
        for record, said in batch.lineages.items():
            if self.lineage == "auto" or (self.lineage == "eukaryote" and said in _IN_EUKARYOTE):
                stated[record] = LINEAGE_CHOICES.index(said)
        aligned, stated = shown(found.aligned), stated[found.records]
        standing = np.select([found.pseudogene, found.fragment], [_PSEUDOGENE, _FRAGMENT], _WHOLE)
        keys = np.column_stack([aligned, stated.astype(np.uint8)])
        return _Molecules(aligned, stated, standing, np.einsum("rc,c->r", keys, _multipliers()))


@cache
def _multipliers() -> NDArray[np.uint64]:
    """Of the hash, for each column and the stated lineage. This stream is the same in every NumPy release."""
    return np.random.PCG64(0).random_raw(len(LABELS) + 1)
