"""What a run found, and what the user should know before trusting it."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dihydro.errors import DihydroWarning
from dihydro.formats.read_summary import ReadSummary, counted, listed
from dihydro.models.protocol import Judgement
from dihydro.prediction.enzymes import bits_of, makers_at
from dihydro.prediction.naming import Named
from dihydro.prediction.organism import Organism, Tally, taken_for
from dihydro.prediction.score import Scored

_GENES_NAMED = 10
_ORGANISMS_NAMED = 20


class Note(NamedTuple):
    text: str
    is_warning: bool  # the user should act on it, and so a caller of the library is warned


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
    unknown_enzyme: int = 0  # calls that it left only because their enzyme is unknown


@dataclass
class SearchSummary:
    """Of the tRNAs found. It is final once the last genes have been added."""

    read: ReadSummary = field(default_factory=ReadSummary)
    counts: Counts = field(default_factory=Counts)
    tells_enzymes: bool = True  # a search for tRNAs alone reads no Dus genes
    tally: Tally = field(init=False, repr=False)  # the run sets it as it begins
    _unfitted: list[str] = field(default_factory=list)

    def add_genes(self, named: Named) -> None:
        found, counts = named.cloverleaves, self.counts
        counts.trnas += int((~found.pseudogene & ~found.fragment).sum())
        counts.fragments += int((~found.pseudogene & found.fragment).sum())
        counts.pseudogenes += int(found.pseudogene.sum())
        counts.unfitted += len(named.unfitted)
        self._unfitted += named.unfitted[: _GENES_NAMED - len(self._unfitted)]
        counts.records_with_trna += len(np.unique(named.record_of[~found.fragment]))
        self.tally.add_genes(named)

    @cached_property
    def organisms(self) -> list[Organism]:
        """In the order of the inputs, with one for each file that was skipped."""
        skipped = [Organism.skipped(each, reason) for each, reason in self.read.skipped.items()]
        return sorted([*self.tally.organisms(), *skipped], key=lambda organism: organism.input.number)

    def lines(self) -> list[str]:
        """All that the command prints."""
        return [self.headline(), *self.verdicts(), *self.notes()]

    def headline(self) -> str:
        return f"Found {self._found(self.counts.pseudogenes, 0)}."

    def verdicts(self) -> list[str]:
        """What each organism was taken for, and its enzymes. Past the first few, the rest share a line."""
        organisms = [organism for organism in self.organisms if organism.lineages]
        lines = []
        for organism in organisms[:_ORGANISMS_NAMED]:
            lines.append(f"{organism.label}: taken for {taken_for(organism.lineages)}.")
            if self.tells_enzymes:
                lines += [f"  {each.enzyme_verdict}" for each in organism.sets if each.enzymes]
        if rest := organisms[_ORGANISMS_NAMED:]:
            lineages = Counter[str]()
            for organism in rest:
                lineages.update(organism.lineages)
            lines.append(f"{counted(len(rest), 'more organism')}: taken for {taken_for(lineages)}.")
        return lines

    def notes(self) -> list[str]:
        return [note.text for note in self._notes()]

    def warn(self) -> None:
        """Give the warnings among the notes to the caller of the function that calls this."""
        for note in self._notes():
            if note.is_warning:
                warnings.warn(note.text, DihydroWarning, stacklevel=3)

    def _notes(self) -> Iterator[Note]:
        if without := self.read.records - self.counts.records_with_trna:
            text = f"Not a tRNA, and holding none: {counted(without, 'record')}."
            yield Note(text, is_warning=not self.counts.records_with_trna)
        if self.counts.fragments:
            yield Note(
                f"Only a prediction lists fragments: {self.counts.fragments:,} here.", is_warning=False
            )
        yield from self._input_notes()

    def _input_notes(self) -> Iterator[Note]:
        if mixed := [each for each in self.organisms if each.is_mixed]:
            yield Note(
                f"The tRNAs of {_labels(mixed)} cannot all be one organism's, so they were not pooled. "
                "For the best calls, name each record's organism, or give each its own file.",
                is_warning=True,
            )
        if self.counts.unfitted:
            genes, names = counted(self.counts.unfitted, "annotated gene"), ", ".join(self._unfitted)
            if more := self.counts.unfitted - len(self._unfitted):
                names += f" and {more:,} more"
            text = f"{genes} with no whole cloverleaf as annotated; check the bounds of the exons: {names}."
            yield Note(text, is_warning=True)
        skipped = [f"Skipped {each.name}: {reason}." for each, reason in self.read.skipped.items()]
        if more := len(skipped[_ORGANISMS_NAMED:]):
            skipped[_ORGANISMS_NAMED:] = [f"Skipped {counted(more, 'more file')}."]
        yield from (Note(text, is_warning=True) for text in skipped)
        to_act_on = self.read.warnings()
        yield from (Note(text, text in to_act_on) for text in self.read.notes())

    def _found(self, pseudogenes: int, fragments: int) -> str:
        more = [
            counted(n, noun) for n, noun in [(fragments, "tRNA fragment"), (pseudogenes, "pseudogene")] if n
        ]
        return (
            f"{listed([counted(self.counts.trnas, 'tRNA'), *more])} in {counted(self.read.records, 'record')}"
        )


@dataclass
class Summary(SearchSummary):
    """Of a prediction."""

    judgement: Judgement = "none"  # the model's, outside tRNA
    without: tuple[str, ...] = ()
    enzymes_stated: bool = False

    def add_scores(self, scored: Scored) -> None:
        counts, calls = self.counts, scored.in_trna.calls()
        counts.uridines += len(scored.in_trna.places)
        counts.calls += len(calls.places)
        counts.knocked_out += scored.knocked_out
        makers = makers_at(scored.makers, calls.molecules, calls.columns)
        counts.unknown_enzyme += int(((makers == 0) | (makers & bits_of(self.without) != 0)).sum())
        self.tally.add_scores(scored)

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

    def _notes(self) -> Iterator[Note]:
        counts = self.counts
        if counts.other_uridines:
            text = f"{counted(counts.other_uridines, 'uridine')} outside tRNA: {self._outside()}."
            # It is no news of a genome, but it explains an empty result.
            yield Note(text, is_warning=self.judgement == "calls" or not counts.trnas + counts.fragments)
        # A user's model may have learned archaeal sites.
        uncalled = [
            each for organism in self.organisms for each in organism.sets if not any(each.calls.values())
        ]
        if archaeal := sum(each.trnas for each in uncalled if each.lineage == "archaea"):
            yield Note(
                f"{counted(archaeal, 'tRNA')} taken as archaeal, where no position of D is established, "
                "so none is called. If the organism is no archaeon, give its lineage.",
                is_warning=False,
            )
        if with_dus := [organism for organism in self.organisms if organism.is_archaeon_with_dus]:
            text = f"An archaeon with a Dus is likely to make D, but gets no calls: {_labels(with_dus)}."
            yield Note(text, is_warning=True)
        if self.enzymes_stated and not any("bacteria" in organism.lineages for organism in self.organisms):
            text = (
                "The stated enzymes were not used, as no tRNA was taken for a bacterium's. Give the lineage."
            )
            yield Note(text, is_warning=True)
        yield from self._knock_out_notes()
        yield from self._input_notes()

    def _knock_out_notes(self) -> Iterator[Note]:
        for enzyme in self.without:
            if lacking := [organism for organism in self.organisms if organism.lacks(enzyme)]:
                text = (
                    f"There is no {enzyme} in {_labels(lacking)}, so knocking it out changes nothing there."
                )
                yield Note(text, is_warning=True)
        if self.without and self.counts.unknown_enzyme:
            yield Note(
                f"Still called in the knock-out because the enzyme is unknown: "
                f"{counted(self.counts.unknown_enzyme, 'site')}. That is so in organelles, and at 20 and 20a "
                "of a bacterium until its genome or its enzymes are given.",
                is_warning=True,
            )

    def _outside(self) -> str:
        if self.judgement == "ranks":
            return "sequence says little about D there, so none is called; top scores are weak candidates"
        if self.judgement == "none":
            return "this model does not judge them, so none is called"
        if calls := self.counts.other_calls:
            return f"a window model calls far too many there ({calls:,} here); use the default model"
        return "a window model is unreliable there, though it called none here"


def _labels(organisms: Iterable[Organism]) -> str:
    return listed([organism.label for organism in organisms])
