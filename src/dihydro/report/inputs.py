"""What a report calls its inputs, and what it says they were taken for."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from dihydro.drawing.svg import shorten
from dihydro.prediction.organism import taken_for
from dihydro.prediction.run_summary import SearchSummary
from dihydro.sequences import Input

_LONGEST_NAME = 120
_IN_A_TITLE = 2


class InputNames:
    """A file goes by its name, with as many of its folders as tell it from the others."""

    def __init__(self, inputs: Sequence[Input], given: Sequence[str]) -> None:
        """`given` are the caller's names, which serve for pasted text and standard input."""
        paths = {
            each.source: PurePath(each.source).parts for each in inputs if each.source not in (None, "-")
        }
        self._by_source = _shortest_distinct(paths)
        for each in inputs:
            self._by_source.setdefault(
                each.source, given[each.number] if each.number < len(given) else "input"
            )
        self.all = [self.of(each.source) for each in inputs]  # by number

    def of(self, source: str | None) -> str:
        return shorten(self._by_source.get(source, source or ""), _LONGEST_NAME)

    @property
    def brief(self) -> str:
        return " and ".join(self.all) if len(self.all) <= _IN_A_TITLE else f"{len(self.all):,} files"


def verdicts(summary: SearchSummary) -> list[str]:
    """For each input, by its number."""
    lineages = [Counter[str]() for _ in summary.read.inputs]
    for organism in summary.organisms:
        lineages[organism.input.number].update(organism.lineages)
    return [f"taken for {taken_for(each)}" if each else "no tRNA was found" for each in lineages]


def _shortest_distinct(paths: dict[str, tuple[str, ...]]) -> dict[str | None, str]:
    names: dict[str | None, str] = {}
    for depth in range(1, max(map(len, paths.values()), default=0) + 1):
        times = Counter(parts[-depth:] for parts in paths.values())
        for source, parts in paths.items():
            if times[parts[-depth:]] == 1:
                names.setdefault(source, str(PurePath(*parts[-depth:])))
    return {source: names.get(source, str(source)) for source in paths}
