"""Give each record the genes that the user's annotation file has for it."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from dihydro.errors import InputError
from dihydro.formats.read_summary import counted
from dihydro.prediction.options import Annotation
from dihydro.sequences import Batch

_IDS_REMEMBERED = 1000  # to show the nearest spelling of an id that matches none


def annotate(
    batches: Iterable[Batch], annotation: str | Path | Annotation, remarks: list[str]
) -> Iterator[Batch]:
    """The batches, with the annotation's genes in place of their own.

    It may cover more records than the input has, as when each chromosome is a job of its own.
    """
    if not isinstance(annotation, Annotation):
        from dihydro.formats.annotations.genes import read_annotation

        annotation = Annotation(str(annotation), read_annotation(annotation, remarks))
    name, genes = annotation
    unmatched = dict.fromkeys(genes)
    seen: list[str] = []
    for batch in batches:
        seen += batch.ids[: _IDS_REMEMBERED - len(seen)]
        annotated = {record: genes[id_] for record, id_ in enumerate(batch.ids) if id_ in genes}
        for record in annotated:
            unmatched.pop(batch.ids[record], None)
        yield replace(batch, genes=annotated)
    nothing_matches = len(unmatched) == len(genes)
    if not nothing_matches:  # an id that begins with # may be a line that was commented out
        unmatched = {id_: None for id_ in unmatched if not id_.startswith("#")}
    if not unmatched:
        return
    missing = next(iter(unmatched))
    more = f" (and {counted(len(unmatched) - 1, 'more id')})" if len(unmatched) > 1 else ""
    problem = f"no record has the id {missing!r}{more}"
    if unannotated := [id_ for id_ in seen if id_ not in genes]:
        nearest = difflib.get_close_matches(missing, unannotated, n=1, cutoff=0)[0]
        problem += f"; the nearest in the input is {nearest!r}"
    if nothing_matches:
        raise InputError(f"{problem}. Spell the ids alike in both files", name)
    left_out = sum(len(genes[id_]) for id_ in unmatched)
    remarks.append(f"{name}: {counted(left_out, 'annotated gene')} left out, as {problem}.")
