"""Each prokaryote's enzymes, from what `locate` saw in its DNA. `dihydro.dus` holds the reasoning."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from dihydro.dus.enzymes import Enzymes
from dihydro.dus.evidence import Evidence
from dihydro.dus.genomes import Genomes, infer_enzymes
from dihydro.lineages import LINEAGES
from dihydro.models.protocol import Classification
from dihydro.prediction.grouping import Grouped
from dihydro.sequences import Indices, N
from dihydro.trna.anticodons import ANTICODON
from dihydro.trna.sprinzl import COLUMN

BACTERIA, ARCHAEA = PROKARYOTES = LINEAGES.index("bacteria"), LINEAGES.index("archaea")
_NO_TRNA = len(LINEAGES)  # in place of a lineage


@dataclass
class _Dna:
    """What one organism's records hold. They are numbered in the run."""

    evidence: list[Evidence] = field(default_factory=list)
    lineages: list[Indices] = field(default_factory=list)  # of the tRNAs of each row of the evidence


class Prokaryotes:
    """Call `add` for all the genes of a run, once they are classified, and then `close`."""

    def __init__(self, organisms: int) -> None:
        # By organism and lineage. tRNAs count here even on contigs that are too short to have been searched.
        self._has_anticodon = np.zeros((organisms, len(LINEAGES) + 1, N, N, N), np.bool_)
        self._is_mixed = np.zeros((organisms, len(LINEAGES) + 1), np.bool_)
        self._by_organism: dict[int, _Dna] = defaultdict(_Dna)
        self.genomes: dict[tuple[int, int], Genomes] = {}  # by organism and lineage
        self.organisms = np.empty(0, np.int64)  # those that have `genomes`
        self.record_ids: dict[int, str] = {}  # of the records that hold a Dus gene

    def add(self, genes: Grouped, classification: Classification) -> None:
        found, lineages = genes.cloverleaves, classification.lineages
        anticodons = found.aligned[:, ANTICODON]
        # tRNA-Sec has the anticodon of the tRNA-Trp by which a Mollicute reads UGA.
        ordinary = ~found.pseudogene & (found.aligned[:, COLUMN["5a"]] >= N) & (anticodons < N).all(axis=1)
        self._has_anticodon[genes.organism_of[ordinary], lineages[ordinary], *anticodons[ordinary].T] = True
        self._is_mixed[genes.organism_of[classification.mixed], lineages[classification.mixed]] = True

        first, evidence = genes.records.first_number, genes.evidence
        self.record_ids |= {first + gene.record: genes.records.ids[gene.record] for gene in evidence.genes}
        lineage_of_record = np.full(len(genes.records), _NO_TRNA)
        lineage_of_record[genes.record_of] = lineages
        organism_of_row = genes.organism_of_record[evidence.records["record"]]
        for organism in np.unique(organism_of_row).tolist():
            its_evidence, dna = evidence.take(organism_of_row == organism), self._by_organism[organism]
            dna.evidence.append(its_evidence.shifted(first))
            dna.lineages.append(lineage_of_record[its_evidence.records["record"]])

    def close(self) -> None:
        while self._by_organism:
            organism, dna = self._by_organism.popitem()
            evidence, lineages = Evidence.joined(dna.evidence), np.concatenate(dna.lineages)
            for lineage in PROKARYOTES:
                if self._has_anticodon[organism, lineage].any():
                    # A record whose tRNAs are of another lineage, such as a host's chromosome, has no say.
                    self.genomes[organism, lineage] = infer_enzymes(
                        evidence.take(np.isin(lineages, [lineage, _NO_TRNA])),
                        np.argwhere(self._has_anticodon[organism, lineage]).astype(np.uint8),
                        archaeal=lineage == ARCHAEA,
                        mixed=bool(self._is_mixed[organism, lineage]),
                    )
        self.organisms = np.array([organism for organism, _ in self.genomes], np.int64)

    def enzymes_of(self, organism: int, lineage: int, record: int | None = None) -> Enzymes:
        """The enzymes of an organism, or those that hold for one of its records."""
        if (genomes := self.genomes.get((organism, lineage))) is None:
            return _UNKNOWN[lineage]
        return genomes.overall if record is None else genomes.by_record.get(record, genomes.overall)


_UNKNOWN = {lineage: Enzymes(archaeal=lineage == ARCHAEA) for lineage in PROKARYOTES}
