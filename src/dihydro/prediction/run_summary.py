"""What a run found, and what the user should know before trusting it."""

import warnings
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from dihydro.errors import DihydroWarning
from dihydro.formats.read_summary import ReadSummary, counted
from dihydro.lineages import LINEAGES
from dihydro.models.protocol import Judgement
from dihydro.prediction.enzymes import UNKNOWN_ENZYME, enzymes_at
from dihydro.prediction.naming import Named
from dihydro.prediction.score import Scored
from dihydro.sequences import Input

_GENES_NAMED = 10
_INPUTS_NAMED = 20


@dataclass
class Counts:
    trnas: int = 0  # whole, and no pseudogenes
    fragments: int = 0
    pseudogenes: int = 0
    records_with_trna: int = 0
    unfitted: int = 0  # annotated genes with no cloverleaf
    uridines: int = 0
    other_uridines: int = 0  # outside tRNA
    calls: int = 0
    other_calls: int = 0
    knocked_out: int = 0  # calls that the option `without` took away
    unknown_enzyme: int = 0  # calls that no knock-out can take away


@dataclass
class SearchSummary:
    """Of the tRNAs found. It is final once the last batch has been added."""

    read: ReadSummary = field(default_factory=ReadSummary)
    counts: Counts = field(default_factory=Counts)
    # For each input that holds tRNAs or fragments: how many were taken for each lineage.
    lineages: dict[Input, Counter[str]] = field(default_factory=dict)
    _unfitted: list[str] = field(default_factory=list)

    def add_genes(self, named: Named) -> None:
        records, found, counts = named.records, named.cloverleaves, self.counts
        working = ~found.pseudogene
        counts.trnas += int((working & ~found.fragment).sum())
        counts.fragments += int((working & found.fragment).sum())
        counts.pseudogenes += int(found.pseudogene.sum())
        counts.unfitted += len(named.unfitted)
        self._unfitted += named.unfitted[: _GENES_NAMED - len(self._unfitted)]
        counts.records_with_trna += len(np.unique(named.record_of[~found.fragment]))

        lineages = named.classification.lineages
        known = working & (lineages >= 0)
        tally = np.zeros((len(records.inputs), len(LINEAGES)), np.int64)
        np.add.at(tally, (records.input_indices(named.record_of[known]), lineages[known]), 1)
        inputs = list(records.inputs.values())
        for at, lineage in np.argwhere(tally).tolist():
            self.lineages.setdefault(inputs[at], Counter())[LINEAGES[lineage]] += int(tally[at, lineage])

    def headline(self) -> str:
        return f"Found {self._found(self.counts.pseudogenes, 0)}."

    def verdicts(self) -> list[str]:
        """A line for each input, on what it was taken for. Past the first few, the rest share a line."""
        inputs = list(self.lineages.items())
        named = [(each.name, tally) for each, tally in inputs[:_INPUTS_NAMED]]
        if rest := inputs[_INPUTS_NAMED:]:
            named.append((counted(len(rest), "more file"), sum((tally for _, tally in rest), Counter())))
        return [f"{name}: taken for {taken_for(tally)}." for name, tally in named]

    def notes(self) -> list[str]:
        notes = []
        if without := self.read.records - self.counts.records_with_trna:
            notes.append(f"Not a tRNA, and holding none: {counted(without, 'record')}.")
        if self.counts.fragments:
            notes.append(f"Only a prediction lists fragments: {self.counts.fragments:,} here.")
        return notes + self._input_notes()

    def lines(self) -> list[str]:
        """All that the command prints."""
        return [self.headline(), *self.verdicts(), *self.notes()]

    def warn(self) -> None:
        """Give the notes to the caller of the function that calls this."""
        for note in self.notes():
            warnings.warn(note, DihydroWarning, stacklevel=3)

    def _found(self, pseudogenes: int, fragments: int) -> str:
        more = [
            counted(n, noun) for n, noun in [(fragments, "tRNA fragment"), (pseudogenes, "pseudogene")] if n
        ]
        found = _joined([counted(self.counts.trnas, "tRNA"), *more])
        return f"{found} in {counted(self.read.records, 'record')}"

    def _input_notes(self) -> list[str]:
        if not self.counts.unfitted:
            return self.read.notes()
        names = ", ".join(self._unfitted)
        if more := self.counts.unfitted - len(self._unfitted):
            names += f" and {more:,} more"
        genes = counted(self.counts.unfitted, "annotated gene")
        return [
            f"{genes} with no whole cloverleaf as annotated; check the bounds of the exons: {names}.",
            *self.read.notes(),
        ]


@dataclass
class Summary(SearchSummary):
    """Of a prediction."""

    judgement: Judgement = "none"  # the model's, outside tRNA
    without: tuple[str, ...] = ()

    def add_scores(self, scored: Scored) -> None:
        counts, calls = self.counts, scored.in_trna.calls()
        enzymes = enzymes_at(scored.classification.lineages[calls.molecules], calls.columns)
        counts.uridines += len(scored.in_trna.places)
        counts.calls += len(calls.places)
        counts.knocked_out += scored.knocked_out
        counts.unknown_enzyme += int((enzymes == UNKNOWN_ENZYME).sum())

    def add_outside(self, uridines: int, calls: int) -> None:
        self.counts.uridines += uridines
        self.counts.other_uridines += uridines
        self.counts.calls += calls
        self.counts.other_calls += calls
        self.counts.unknown_enzyme += calls

    def headline(self) -> str:
        counts = self.counts
        calls = f"Called {counts.calls:,} D among {counted(counts.uridines, 'uridine')}"
        if self.without:
            calls += f", {counts.knocked_out:,} fewer than with {' and '.join(self.without)}"
        return f"Found {self._found(counts.pseudogenes, counts.fragments)}. {calls}."

    def notes(self) -> list[str]:
        counts, notes = self.counts, []
        if counts.other_uridines:
            notes.append(f"{counted(counts.other_uridines, 'uridine')} outside tRNA: {self._outside()}.")
        if archaeal := sum(tally["archaea"] for tally in self.lineages.values()):
            notes.append(
                f"{counted(archaeal, 'tRNA')} taken as archaeal: the training archaea, nearly all "
                "halophiles, have no D, but some others do. If the organism is no archaeon, give its lineage."
            )
        if self.without and counts.unknown_enzyme:
            sites = counted(counts.unknown_enzyme, "site")
            notes.append(
                f"Still called in the knock-out because the enzyme is unknown, as in organelles: {sites}."
            )
        return notes + self._input_notes()

    def _outside(self) -> str:
        if self.judgement == "ranks":
            return "sequence says little about D there, so none is called; top scores are weak candidates"
        if self.judgement == "none":
            return "this model does not judge them, so none is called"
        if calls := self.counts.other_calls:
            return f"a window model calls far too many there ({calls:,} here); use the default model"
        return "a window model is unreliable there, though it called none here"


def taken_for(lineages: Counter[str]) -> str:
    """For example `eukaryote (432 tRNAs) and mitochondrion (22)`."""
    (first, most), *rest = sorted(lineages.items(), key=lambda pair: (-pair[1], pair[0]))
    return _joined([f"{first} ({counted(most, 'tRNA')})", *(f"{name} ({count:,})" for name, count in rest)])


def _joined(words: list[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
