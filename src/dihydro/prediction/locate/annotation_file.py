"""Give each record the genes that the user's annotation file has for it."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dihydro.errors import InputError
from dihydro.formats.read_summary import ReadSummary, counted, listed
from dihydro.prediction.options import Annotation
from dihydro.sequences import Batch, Input
from dihydro.waiting import Waiting

_IDS_REMEMBERED = 1000  # to show the nearest spelling of an id that matches none


class AnnotationFile:
    """It covers each input in which it names a record, and takes the place of the search there.

    It may name more records than the inputs have, as when each chromosome is a job of its own.
    """

    def __init__(self, annotation: str | Path | Annotation, summary: ReadSummary) -> None:
        if not isinstance(annotation, Annotation):
            from dihydro.formats.annotations.genes import read_annotation

            annotation = Annotation(str(annotation), read_annotation(annotation, summary.remarks))
        self.name, self.genes = annotation
        self._summary = summary
        self._covered: set[Input] = set()
        self._unmatched = dict.fromkeys(self.genes)
        self._seen: list[str] = []

    def apply(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """The batches with the annotation's genes. Each waits until it is known which inputs are covered."""
        batches, ended = iter(batches), False
        while not ended:
            with Waiting[Batch]() as undecided:
                for batch in batches:
                    self._note(undecided.add(batch))
                    if batch.inputs[max(batch.inputs)] in self._covered:
                        break
                else:
                    ended = True
                    self._check_ids()
                yield from map(self._with_genes, undecided.replay())

    def covers(self, batch: Batch) -> NDArray[np.bool_]:
        """Which records of a batch that `apply` gave are from an input that is covered."""
        sizes = np.diff([*batch.inputs, len(batch)])
        return np.repeat([each in self._covered for each in batch.inputs.values()], sizes)

    def _note(self, batch: Batch) -> None:
        self._seen += batch.ids[: _IDS_REMEMBERED - len(self._seen)]
        input_ = batch.inputs[0]
        for record, id_ in enumerate(batch.ids):
            input_ = batch.inputs.get(record, input_)
            if id_ in self.genes:
                self._covered.add(input_)
                self._unmatched.pop(id_, None)

    def _with_genes(self, batch: Batch) -> Batch:
        covered = self.covers(batch)
        from_input = {record: genes for record, genes in batch.genes.items() if not covered[record]}
        annotated = {record: self.genes[id_] for record, id_ in enumerate(batch.ids) if id_ in self.genes}
        return replace(batch, genes=from_input | annotated)

    def _check_ids(self) -> None:
        # An id that begins with # may be a line that was commented out.
        unmatched = [id_ for id_ in self._unmatched if not (self._covered and id_.startswith("#"))]
        if unmatched:
            more = f" (and {counted(len(unmatched) - 1, 'more id')})" if len(unmatched) > 1 else ""
            problem = f"no record has the id {unmatched[0]!r}{more}"
            if unannotated := [id_ for id_ in self._seen if id_ not in self.genes]:
                nearest = difflib.get_close_matches(unmatched[0], unannotated, n=1, cutoff=0)[0]
                problem += f"; the nearest in the input is {nearest!r}"
            if self._summary.skipped:
                problem += ". Its record may be in a file that was skipped"
            elif not self._covered:
                raise InputError(f"{problem}. Spell the ids alike in both files", self.name)
            left_out = counted(sum(len(self.genes[id_]) for id_ in unmatched), "annotated gene")
            self._summary.remarks.append(f"{self.name}: {left_out} left out, as {problem}.")
        others = set(self._summary.inputs) - self._covered - self._summary.skipped.keys()
        if others and self._covered:
            annotated, searched = (
                listed([each.name for each in sorted(some)]) for some in (self._covered, others)
            )
            self._summary.remarks.append(
                f"{self.name} annotates {annotated}. The search was used for {searched}."
            )
