"""An organism's enzymes, and the positions that they make D at. `docs/enzymes.md` gives the reasons."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.dus.genes import DusGene
from dihydro.dus.profiles import SUBFAMILIES
from dihydro.formats.read_summary import listed

Status = Literal["found", "absent", "damaged", "unknown"]
Basis = Literal["stated", "complete", "incomplete", "mixture", "trnas"]

_DAMAGED_WORKS = 0.9  # a broken gene in an assembly is more often an error of sequencing than a dead enzyme
_LEAST_ODDS = 0.5  # not finding a gene in an incomplete genome at most halves the odds of its D
_UNLIKELY = 0.2  # the probability of a D that no known enzyme makes, but that is not ruled out


class Activity(NamedTuple):
    """Whether a bacterium makes D at one position."""

    probability: float | None  # None where the genes leave it to the guess from tRNAs
    enzyme: str | None  # the one that makes any D there, or None if that is not known
    odds: float = 1.0  # by which the odds of that guess are multiplied
    ceiling: float = 1.0  # the probability if that guess were certain

    def given(self, guess: float | NDArray[np.float64]) -> float | NDArray[np.float64]:
        """The probability, where the tRNAs alone suggest `guess`."""
        if self.probability is not None:
            return self.probability
        return self.ceiling * guess * self.odds / (guess * self.odds + 1 - guess)


@dataclass(frozen=True)
class Enzymes:
    """What is known of one genome's Dus. The default is that nothing is."""

    statuses: Mapping[str, Status] = field(default_factory=lambda: dict.fromkeys(SUBFAMILIES, "unknown"))
    basis: Basis = "trnas"
    completeness: float = 0.0  # the share of a genome that the input is estimated to hold
    genes: tuple[DusGene, ...] = ()
    strays: tuple[DusGene, ...] = ()  # genes in the input that cannot be credited to this genome
    archaeal: bool = False

    @classmethod
    def stated(cls, names: Iterable[str]) -> "Enzymes":
        """Exactly these of `SUBFAMILIES`, as a user says."""
        present = set(names)
        return cls({name: "found" if name in present else "absent" for name in SUBFAMILIES}, "stated", 1.0)

    @cached_property
    def activities(self) -> dict[str, Activity]:
        """What a bacterium with these enzymes does at each Sprinzl position where D is known."""
        at_20 = self._at_20()
        # Of the measured enzymes, only a DusB that does the work of DusA too makes a D47.
        at_47 = Activity(0.0, None) if at_20.enzyme == "DusA" else at_20
        common = {"16": self._made_by("DusC"), "17": self._made_by("DusB"), "20": at_20, "20a": at_20}
        return common | {"20b": _at_most(at_20, _UNLIKELY), "47": _at_most(at_47, 1.0)}

    @cached_property
    def note(self) -> str:
        """A few plain sentences on what the verdict rests on."""
        if self.basis == "stated":
            return f"Its enzymes were stated: {listed(self._with('found') or ['no Dus'])}."
        if self.basis == "trnas" and self.archaeal:
            return "Its genome would show whether it has a Dus."
        if self.basis == "trnas":
            return "Its enzymes were guessed from its tRNAs. Its genome would settle them."
        if self.basis == "mixture":
            return "The input mixes several genomes, or is unassembled reads, so no Dus gene was counted."
        holds = self._with("found")
        holds += [f"a damaged {name} (which may be an error of sequencing)" for name in self._with("damaged")]
        holds += ["a Dus of no clear subfamily"] * self._has_unassigned
        extent = "looks like a whole genome"
        if self.basis == "incomplete":
            extent = f"lacks {1 - self.completeness:.0%} of a whole genome's marker genes or tRNAs"
        sentences = [f"The input {extent}, and holds {listed(holds or ['no Dus gene'])}."]
        if self.strays:
            sentences.append("A Dus gene on a contig that may be another organism's was not counted.")
        if self.archaeal and self.genes:
            sentences.append("This archaeon is likely to make D, but nobody knows at which positions.")
        elif self._with("unknown") and not self.archaeal:
            unknown = listed(self._with("unknown"))
            sentences.append(f"That leaves {unknown} open, and the tRNAs decide what the genes do not.")
        return " ".join(sentences)

    @property
    def _has_unassigned(self) -> bool:
        return any(gene.subfamily is None for gene in self.genes)

    def _with(self, status: Status) -> list[str]:
        return [name for name in SUBFAMILIES if self.statuses[name] == status]

    def _at_20(self) -> Activity:
        present = self._with("found") + self._with("damaged")
        if "DusA" in present or self.statuses["DusB"] == "absent":
            return self._made_by("DusA")
        if self.statuses["DusA"] == "absent":
            # Beside DusC, DusB is taken to be like that of E. coli, which makes no D20 without DusA.
            return Activity(_UNLIKELY, "DusB") if {"DusB", "DusC"} <= set(present) else self._made_by("DusB")
        if "DusC" in present:
            return self._made_by("DusA")
        return self._made_by("DusB")._replace(enzyme=None)  # an unseen DusA would make it instead

    def _made_by(self, enzyme: str) -> Activity:
        status = self.statuses[enzyme]
        if status in ("found", "damaged"):
            return Activity(1.0 if status == "found" else _DAMAGED_WORKS, enzyme)
        if self._has_unassigned:  # nobody knows where that one acts
            return Activity(None, None)
        if status == "absent":  # unless its gene lies in what the input lacks
            return Activity(1 - self.completeness, None)
        return Activity(None, enzyme, 1 - (1 - _LEAST_ODDS) * self.completeness)


def _at_most(activity: Activity, ceiling: float) -> Activity:
    """At a position where few bacteria have D, the genes can rule it out but cannot promise it."""
    return Activity(None, activity.enzyme, ceiling=ceiling) if (activity.probability or 0) > 0.5 else activity
