"""What a report calls its inputs and their organisms."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from dihydro.drawing.svg import shorten
from dihydro.prediction.organism import Organism
from dihydro.sequences import Input

_LONGEST_NAME = 120
_IN_A_TITLE = 2


class InputNames:
    """A file goes by its name, with as many of its folders as tell it from the others."""

    def __init__(self, inputs: Sequence[Input], given: Sequence[str], organisms: Sequence[Organism]) -> None:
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
        self.several_organisms = len(organisms) > 1
        distinct = {self.organism(each.name, each.input.source) for each in organisms}
        self.need_files = len(distinct) < len(organisms)  # to tell organisms of one name apart

    def of(self, source: str | None) -> str:
        return shorten(self._by_source.get(source, source or ""), _LONGEST_NAME)

    def organism(self, name: str | None, source: str | None) -> str:
        """An organism that has its file's name goes by what the file is called here."""
        if name is None or name == PurePath(source or "").name:
            return self.of(source)
        return shorten(name, _LONGEST_NAME)

    def origin(self, organism: str | None, source: str | None) -> dict[str, Any]:
        """The same two names, as facts for the search."""
        return {"organism": self.organism(organism, source), "file": self.of(source)}

    @property
    def brief(self) -> str:
        return " and ".join(self.all) if len(self.all) <= _IN_A_TITLE else f"{len(self.all):,} files"


def _shortest_distinct(paths: dict[str, tuple[str, ...]]) -> dict[str | None, str]:
    names: dict[str | None, str] = {}
    for depth in range(1, max(map(len, paths.values()), default=0) + 1):
        times = Counter(parts[-depth:] for parts in paths.values())
        for source, parts in paths.items():
            if times[parts[-depth:]] == 1:
                names.setdefault(source, str(PurePath(*parts[-depth:])))
    return {source: names.get(source, str(source)) for source in paths}
