"""Sort an organism's records into genomes, judge how complete each is, and say which enzymes it has.

Completeness and mixture are read from single-copy marker genes, as in CheckM (Parks et al., Genome Res 2015,
25:1043), and a stray contig is told by its composition.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.dus.enzymes import Basis, Enzymes, Status
from dihydro.dus.evidence import Evidence
from dihydro.dus.genes import DusGene
from dihydro.dus.profiles import MARKERS, SUBFAMILIES, UNIVERSAL_MARKERS
from dihydro.dus.screen import CODONS, RESIDUES
from dihydro.sequences import COMPLEMENT, Bases, N, encode

Rows = NDArray[Any]  # of `evidence.RECORD`, one for each record

_COMPLETE = 0.85  # the share of the markers that a whole genome shows, at least
_MIXED = 0.2  # the share of its markers that one genome has twice, at most
_AMINO_ACIDS = 20
# A whole draft has tRNAs for so many. Assemblers lose genes beside rRNA, and odd introns hide archaea's.
_MIN_AMINO_ACIDS, _MIN_IN_ARCHAEA = 19, 18
_MAX_MISSING = 3  # markers and amino acids together, in a whole draft
_BEST_DRAFT = 0.95  # the completeness of a draft that lacks none, since a small loss may miss them all
_ALIKE = 0.95  # so much of one genome's draft has its typical composition
_MIN_BINNED_BASES = 2500  # a shorter contig that repeats a marker is often an assembler's leftover
_SECOND_CHROMOSOME_BASES = 100_000  # a shorter record beside a finished chromosome may be anyone's
# Of a genome's own contigs, 99% are within this distance of its composition. Short ones vary more.
_DISTANCE, _DISTANCE_BY_CHANCE = 0.005, 2.0
_FOREIGN = 2  # and none is this many times as far


class Genomes(NamedTuple):
    """The enzymes that hold for each record of one organism or file."""

    overall: Enzymes  # of the organism, and of any record that `by_record` lacks
    by_record: Mapping[int, Enzymes] = {}


def infer_enzymes(
    evidence: Evidence, anticodons: Bases, *, archaeal: bool = False, mixed: bool = False
) -> Genomes:
    """Judge the evidence of an organism's records, given the anticodons of its tRNAs other than Sec.

    Records that are known to be of another lineage must be left out. `mixed` says that the tRNAs look like
    several organisms', which only finished chromosomes or a whole and uniform draft overrule.
    """
    if not len(evidence.records):
        return Genomes(Enzymes(archaeal=archaeal))
    judge = _Judge(evidence.genes, anticodons, archaeal)
    rows = _whole_records(evidence.records)
    is_chromosome = judge.share(rows["markers"]) >= _COMPLETE
    chromosomes, others = rows[is_chromosome], rows[~is_chromosome]
    if not len(chromosomes):
        return Genomes(judge.draft(rows, mixed))

    mixed = mixed or len(chromosomes) > 1 or judge.is_mixed(rows)
    could_be_of = np.array([judge.could_be_of(others, chromosome) for chromosome in chromosomes])
    is_second = (could_be_of.sum(axis=0) == 1) & (others["length"] >= _SECOND_CHROMOSOME_BASES)
    by_record: dict[int, Enzymes] = {}
    for chromosome, alike in zip(chromosomes, could_be_of, strict=True):
        genome = np.append(others[alike & is_second], chromosome)
        doubtful, foreign = others[alike & ~is_second], others[~alike & (not mixed)]
        completeness = float(judge.share(genome["markers"].any(axis=0)))
        enzymes = judge.verdict(genome, doubtful, foreign, True, completeness)
        by_record |= dict.fromkeys(genome["record"].tolist(), enzymes)
    foreign = others[~could_be_of.any(axis=0)]
    if not mixed:
        return Genomes(enzymes, dict.fromkeys(foreign["record"].tolist(), Enzymes(archaeal=archaeal)))
    # What is unlike every chromosome may be one more genome, such as a draft.
    if (enzymes := judge.draft(foreign)).basis == "complete":
        by_record |= dict.fromkeys(foreign["record"].tolist(), enzymes)
    return Genomes(judge.mixture(), by_record)


class _Judge:
    """Gives the verdict on groups of one organism's records."""

    def __init__(self, genes: Iterable[DusGene], anticodons: Bases, archaeal: bool) -> None:
        self.archaeal = archaeal
        self.marker_count = len(UNIVERSAL_MARKERS if archaeal else MARKERS)
        codons = COMPLEMENT[anticodons[:, ::-1].clip(max=N)]
        self.amino_acids = len(set(CODONS[tuple(codons.T)].tolist()) - {RESIDUES.index("X")})
        reads_uga = (codons == encode("UGA")).all(axis=1).any()
        self.genes: dict[int, list[DusGene]] = defaultdict(list)
        for gene in genes:
            is_stopped = gene.has_uga and not reads_uga
            self.genes[gene.record].append(gene._replace(state="damaged") if is_stopped else gene)

    def share(self, markers: Any) -> Any:
        """The share of this lineage's markers that are present, along the last axis."""
        return markers[..., : self.marker_count].mean(axis=-1)

    def is_mixed(self, rows: Rows) -> bool:
        """Whether more markers are repeated than one genome would explain."""
        copies = rows["markers"][rows["length"] >= _MIN_BINNED_BASES].sum(axis=0)
        return bool(self.share(copies > 1) > _MIXED * self.share(copies > 0))

    def could_be_of(self, rows: Rows, chromosome: Rows) -> NDArray[np.bool_]:
        """Which records are like a chromosome in composition, and do not repeat its markers."""
        repeated = self.share(rows["markers"] & chromosome["markers"])
        return (_unlikeness(rows, chromosome["composition"]) <= 1) & (repeated <= _MIXED)

    def mixture(self) -> Enzymes:
        strays = tuple(gene for genes in self.genes.values() for gene in genes)
        return Enzymes(basis="mixture", strays=strays, archaeal=self.archaeal)

    def draft(self, rows: Rows, mixed_trnas: bool = False) -> Enzymes:
        """Contigs of one genome. A Dus on a contig that is unlike those with markers or tRNAs is in doubt."""
        anchors = rows[rows["has_trna"] | rows["markers"].any(axis=1)]
        if not len(anchors):
            return Enzymes(archaeal=self.archaeal)
        typical = np.average(anchors["composition"].astype(np.float64), axis=0, weights=anchors["length"])
        unlikeness = _unlikeness(rows, typical)
        native, foreign = unlikeness <= 1, unlikeness > _FOREIGN
        markers = float(self.share(rows["markers"].any(axis=0)))
        needed = _MIN_IN_ARCHAEA if self.archaeal else _MIN_AMINO_ACIDS
        missing = round((1 - markers) * self.marker_count) + _AMINO_ACIDS - self.amino_acids
        complete = markers >= _COMPLETE and self.amino_acids >= needed and missing <= _MAX_MISSING
        is_uniform = np.average(native, weights=rows["length"]) >= _ALIKE
        if self.is_mixed(rows) or (mixed_trnas and not (complete and is_uniform)):
            return self.mixture()
        completeness = min(markers, self.amino_acids / _AMINO_ACIDS, _BEST_DRAFT)
        return self.verdict(rows[native], rows[~native & ~foreign], rows[foreign], complete, completeness)

    def verdict(self, native: Rows, doubtful: Rows, foreign: Rows, complete: bool, share: float) -> Enzymes:
        genes, possible = self._genes_on(native), self._genes_on(doubtful)
        statuses: dict[str, Status] = {}
        for name in SUBFAMILIES:
            if states := {gene.state for gene in genes if gene.subfamily == name}:
                statuses[name] = "damaged" if states == {"damaged"} else "found"
            else:
                may_have = not complete or any(name in gene.subfamilies for gene in genes + possible)
                statuses[name] = "unknown" if may_have else "absent"
        basis: Basis = "complete" if complete else "incomplete"
        return Enzymes(statuses, basis, share, genes, possible + self._genes_on(foreign), self.archaeal)

    def _genes_on(self, rows: Rows) -> tuple[DusGene, ...]:
        records = sorted(self.genes.keys() & rows["record"].tolist())
        return tuple(gene for record in records for gene in sorted(self.genes[record]))


def _whole_records(parts: Rows) -> Rows:
    """One row for each record, from the rows of its parts."""
    parts = parts[np.argsort(parts["record"], kind="stable")]
    firsts = np.unique(parts["record"], return_index=True)[1]
    rows = parts[firsts]
    for name in ("has_trna", "markers"):
        rows[name] = np.logical_or.reduceat(parts[name], firsts)
    rows["length"] = np.add.reduceat(parts["length"], firsts)
    counts = np.add.reduceat(parts["composition"] * parts["length"][:, None].astype(np.float32), firsts)
    rows["composition"] = counts / rows["length"][:, None]
    return rows


def _unlikeness(rows: Rows, composition: NDArray[np.floating]) -> NDArray[np.float64]:
    """Each record's squared Hellinger distance from a genome's composition, as a share of what is allowed."""
    differences = np.sqrt(rows["composition"], dtype=np.float32) - np.sqrt(composition, dtype=np.float32)
    return (differences**2).sum(axis=1) / (_DISTANCE + _DISTANCE_BY_CHANCE / np.sqrt(rows["length"]))
