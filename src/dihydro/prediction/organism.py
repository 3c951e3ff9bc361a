"""An organism as a run found it. The summary, the `organisms` table and the report all read this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dihydro.dus.enzymes import Enzymes
from dihydro.dus.genes import DusGene
from dihydro.formats.read_summary import counted, listed
from dihydro.lineages import LINEAGES
from dihydro.prediction.enzymes import BACTERIAL_ENZYMES, Makers
from dihydro.prediction.grouping import Group
from dihydro.prediction.inference import Inference, Inferred
from dihydro.prediction.score import Scored, Sites
from dihydro.sequences import Indices, Input
from dihydro.trna.sprinzl import COLUMN, D_POSITIONS, INTRON_COLUMN


class TrnaSet(NamedTuple):
    """An organism's tRNAs of one lineage, such as those of its cytosol or of its mitochondria."""

    lineage: str | None
    trnas: int  # whole ones and fragments, but no pseudogenes
    fragments: int
    mixed: bool  # they cannot all be one organism's, and so did not inform each other
    makers: Makers  # for each of D_POSITIONS: see `enzymes.py`
    # By Sprinzl position. Both are 0 unless the run scored the tRNAs.
    calls: Mapping[str, int]
    uridines: Mapping[str, int]
    enzymes: Enzymes | None  # of a prokaryote
    dus_genes: list[str]  # each one's subfamily and place, as in `DusB chr:101-1066(+)`
    basis: str  # what the verdict on its enzymes rests on, in a sentence or two

    @property
    def enzyme_verdict(self) -> str:
        return f"{self.basis} Found: {listed(self.dus_genes)}." if self.dus_genes else self.basis

    @property
    def note(self) -> str:
        """What to know in reading its counts."""
        sentences = [self.basis]
        if self.mixed:
            sentences.append("These tRNAs cannot all be one organism's.")
        if self.fragments:
            sentences.append(f"The tRNAs include {counted(self.fragments, 'fragment')}.")
        return " ".join(filter(None, sentences))


@dataclass(frozen=True)
class Organism:
    name: str | None  # as the input gives it, or else the file's
    is_named: bool  # by the input
    input: Input  # the first that holds it
    sets: list[TrnaSet]  # from the largest down. An organism with no tRNA has none
    problem: str | None = None  # why its file was skipped

    @classmethod
    def skipped(cls, input_: Input, problem: str) -> "Organism":
        return cls(Group(input_, None).name, False, input_, [], problem.rstrip("."))

    @property
    def label(self) -> str:
        """What a message calls it."""
        if not self.is_named:
            return self.input.name
        return f"{self.name} in {self.input.name}" if self.input.source else str(self.name)

    @property
    def lineages(self) -> dict[str, int]:
        """How many tRNAs were taken for each lineage."""
        return {each.lineage: each.trnas for each in self.sets if each.lineage}

    @property
    def is_mixed(self) -> bool:
        return any(each.mixed for each in self.sets)

    @property
    def is_archaeon_with_dus(self) -> bool:
        return any(each.enzymes and each.enzymes.archaeal and each.enzymes.genes for each in self.sets)

    def lacks(self, enzyme: str) -> bool:
        """Whether it is known to have no such enzyme, by its genes or by its lineage."""
        if enzyme in BACTERIAL_ENZYMES:
            may_have = (each.enzymes and each.enzymes.statuses[enzyme] != "absent" for each in self.sets)
        else:
            may_have = (each.enzymes is None for each in self.sets)
        return bool(self.lineages) and not any(may_have)


def taken_for(lineages: Mapping[str, int]) -> str:
    """For example `eukaryote (432 tRNAs) and mitochondrion (22)`."""
    (first, most), *rest = sorted(lineages.items(), key=lambda pair: (-pair[1], pair[0]))
    return listed([f"{first} ({counted(most, 'tRNA')})", *(f"{name} ({count:,})" for name, count in rest)])


class _Counts(NamedTuple):
    """The fields of `TrnaSet`, each by organism and lineage."""

    trnas: Indices
    fragments: Indices
    mixed: Indices
    makers: Makers
    calls: Indices
    uridines: Indices


class Tally:
    """Counts the genes and calls of each organism and lineage as they go by. The lineage -1 is unknown."""

    def __init__(self, inference: Inference, positions: Sequence[str]) -> None:
        self.inference, self.positions = inference, positions
        self._position_of_column = np.full(INTRON_COLUMN + 1, -1)
        self._position_of_column[[COLUMN[label] for label in positions]] = range(len(positions))

    @cached_property
    def _counts(self) -> _Counts:
        """Made on first use, when the number of organisms is known."""
        shape = len(self.inference.groups), len(LINEAGES) + 1
        trnas, fragments, mixed = np.zeros((3, *shape), np.int64)
        calls, uridines = np.zeros((2, *shape, len(self.positions)), np.int64)
        return _Counts(
            trnas, fragments, mixed, np.zeros((*shape, len(D_POSITIONS)), np.uint8), calls, uridines
        )

    def add_genes(self, genes: Inferred) -> None:
        working = ~genes.cloverleaves.pseudogene
        sets = genes.organism_of[working], genes.classification.lineages[working]
        np.add.at(self._counts.trnas, sets, 1)
        np.add.at(self._counts.fragments, sets, genes.cloverleaves.fragment[working])
        np.add.at(self._counts.mixed, sets, genes.classification.mixed[working])
        np.bitwise_or.at(self._counts.makers, sets, genes.makers[working])

    def add_scores(self, scored: Scored) -> None:
        def count(sites: Sites, counts: np.ndarray) -> None:
            genes, positions = sites.molecules, self._position_of_column[sites.columns]
            np.add.at(
                counts, (scored.organism_of[genes], scored.classification.lineages[genes], positions), 1
            )

        sites = scored.by_molecule
        working = ~scored.cloverleaves.pseudogene[sites.molecules]
        sites = sites.take(working & (self._position_of_column[sites.columns] >= 0))
        count(sites, self._counts.uridines)
        count(sites.calls(), self._counts.calls)

    def organisms(self) -> list[Organism]:
        """By their numbers."""
        sets: list[list[TrnaSet]] = [[] for _ in self.inference.groups]
        for number, lineage in np.argwhere(self._counts.trnas).tolist():
            sets[number].append(self._set(number, lineage))
        return [
            Organism(
                group.name,
                group.given_name is not None,
                group.input,
                sorted(its_sets, key=lambda each: (-each.trnas, each.lineage or "")),
            )
            for group, its_sets in zip(self.inference.groups, sets, strict=True)
        ]

    def _set(self, number: int, lineage: int) -> TrnaSet:
        at, enzymes = (number, lineage), self.inference.enzymes_of(number, lineage)
        genes = [self._described(gene) for gene in enzymes.genes] if enzymes else []
        # In a mixture every gene is a stray, though those of complete chromosomes did count there.
        remark = " not counted" if enzymes and enzymes.basis != "mixture" else ""
        strays = [self._described(gene) + remark for gene in enzymes.strays] if enzymes else []
        return TrnaSet(
            (*LINEAGES, None)[lineage],
            int(self._counts.trnas[at]),
            int(self._counts.fragments[at]),
            # Single-copy genes show better than tRNAs do that a genome is one organism's.
            bool(self._counts.mixed[at]) and not (enzymes and enzymes.basis == "complete"),
            self._counts.makers[at],
            dict(zip(self.positions, self._counts.calls[at].tolist(), strict=True)),
            dict(zip(self.positions, self._counts.uridines[at].tolist(), strict=True)),
            enzymes,
            genes + strays,
            self.inference.basis_of(number, lineage),
        )

    def _described(self, gene: DusGene) -> str:
        place = f"{self.inference.prokaryotes.record_ids[gene.record]}:{gene.start}-{gene.end}({gene.strand})"
        return f"{gene.subfamily or 'unassigned'} {place}" + f" {gene.state}" * (gene.state != "intact")
