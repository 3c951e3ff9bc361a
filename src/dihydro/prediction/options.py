"""What a prediction is asked to do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import NamedTuple

from dihydro.errors import UsageError
from dihydro.lineages import LINEAGE_CHOICES
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.enzymes import BACTERIAL_ENZYMES, ENZYMES
from dihydro.sequences import Gene

STRANDS = ("both", "forward")
CONTEXTS = ("trna", "fragment", "pseudogene", "other")
NO_ENZYME = "none"

Words = str | Iterable[str]  # a list, or one text with commas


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
    organism_from: str | None = None
    skip_bad_inputs: bool = False
    # These are given as the user spells them, and kept as tuples of the standard spellings.
    without: Words = ()
    enzymes: Words | None = None  # None if they are not stated, and empty if the bacterium has none
    context: Words | None = None  # None for all

    def __post_init__(self) -> None:
        object.__setattr__(self, "without", _chosen(self.without, ENZYMES, "enzyme", "without"))
        object.__setattr__(self, "context", _chosen(self.context, CONTEXTS, "context", "context") or None)
        object.__setattr__(self, "enzymes", _stated_enzymes(self.enzymes))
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

    @property
    def reads_dus_genes(self) -> bool:
        """Whether a genome's Dus genes could bear on the result. Under `each`, only the tRNA itself may."""
        return self.enzymes is None and self.lineage in ("auto", "bacteria", "archaea")

    def lists(self, context: str) -> bool:
        return self.context is None or context in self.context


def _stated_enzymes(asked: Words | None) -> tuple[str, ...] | None:
    if asked is None:
        return None
    names = _chosen(asked, (*BACTERIAL_ENZYMES, NO_ENZYME), "bacterial enzyme", "enzymes")
    # An empty text is far more often an unset variable than a bacterium with no enzyme.
    if (NO_ENZYME in names and len(names) > 1) or (isinstance(asked, str) and not names):
        raise UsageError(f"give either the bacterium's enzymes, or {NO_ENZYME}").mended_by("enzymes")
    return tuple(name for name in names if name != NO_ENZYME)


def _chosen(asked: Words | None, choices: tuple[str, ...], noun: str, option: str) -> tuple[str, ...]:
    """The choices that the user names, in any case."""
    parts = asked if isinstance(asked, Iterable) and not isinstance(asked, str) else [asked or ""]
    words = [word.strip() for part in parts for word in str(part).split(",") if word.strip()]
    for word in words:
        if word.lower() not in map(str.lower, choices):
            message = f"unknown {noun} {word[:40]!r}; choose from {', '.join(choices)}"
            raise UsageError(message).mended_by(option)
    return tuple(choice for choice in choices if choice.lower() in map(str.lower, words))
