"""What a prediction is asked to do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import NamedTuple

from dihydro.errors import UsageError
from dihydro.lineages import LINEAGE_CHOICES
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.enzymes import known_enzymes
from dihydro.sequences import Gene

STRANDS = ("both", "forward")


class Annotation(NamedTuple):
    """An annotation that has been read already. `name` is what messages call it."""

    name: str
    genes: Mapping[str, Sequence[Gene]]

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Options:
    """The options of `dihydro.predict`, checked."""

    lineage: str = "auto"
    all_sites: bool = False
    min_score: float | None = None
    top: int | None = None
    centre: bool = False
    strand: str = "both"
    annotation: str | Path | Annotation | None = None
    threads: int | None = None
    without: Iterable[str] = ()  # given as the user spells them, and kept as `ENZYMES` does

    def __post_init__(self) -> None:
        object.__setattr__(self, "without", known_enzymes(self.without))
        for name, choices in [("lineage", LINEAGE_CHOICES), ("strand", STRANDS)]:
            if getattr(self, name) not in choices:
                raise UsageError(f"unknown {name} {getattr(self, name)!r}; choose from {', '.join(choices)}")
        listings = [bool(self.all_sites), self.min_score is not None, self.top is not None, bool(self.centre)]
        if sum(listings) > 1:
            raise UsageError("all, min-score, top and centre each choose the sites to list; give only one")
        if self.min_score is not None and not (isinstance(self.min_score, Real) and 0 <= self.min_score <= 1):
            raise UsageError(f"min-score must be from 0 to 1, not {self.min_score!r}")
        if self.top is not None and not (isinstance(self.top, Integral) and self.top >= 1):
            raise UsageError(f"top must be a whole number, 1 or more, not {self.top!r}")

    @property
    def least_score(self) -> float:
        """No site that scores less is listed."""
        if self.all_sites or self.centre or self.top:
            return 0.0
        return CALL_THRESHOLD if self.min_score is None else self.min_score
