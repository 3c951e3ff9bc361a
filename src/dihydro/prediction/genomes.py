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
from dihydro.sequences import Bases, N
from dihydro.trna.anticodons import ANTICODON
from dihydro.trna.sprinzl import COLUMN

BACTERIA, ARCHAEA = PROKARYOTES = LINEAGES.index("bacteria"), LINEAGES.index("archaea")


@dataclass
class _Dna:
    """What one organism's records hold. They are numbered in the run."""

    evidence: list[Evidence] = field(default_factory=list)
    lineage_of_record: dict[int, int] = field(default_factory=dict)  # for those with a tRNA
    anticodons: dict[int, list[Bases]] = field(default_factory=lambda: defaultdict(list))  # by lineage
    mixed_lineages: set[int] = field(default_factory=set)


class Prokaryotes:
    """Call `add` for all the genes of a run, once they are classified, and then `close`."""

    def __init__(self) -> None:
        self._by_organism: dict[int, _Dna] = defaultdict(_Dna)
        self.genomes: dict[tuple[int, int], Genomes] = {}  # by organism and lineage
        self.organisms = np.empty(0, np.int64)  # those that have `genomes`
        self.record_ids: dict[int, str] = {}  # of the records that hold a Dus gene

    def add(self, genes: Grouped, classification: Classification) -> None:
        first, evidence, found = genes.records.first_number, genes.evidence, genes.cloverleaves
        self.record_ids |= {first + gene.record: genes.records.ids[gene.record] for gene in evidence.genes}
        searched = evidence.records["record"]
        is_searched = np.isin(genes.record_of, searched)
        # tRNA-Sec has the anticodon of the tRNA-Trp by which a Mollicute reads UGA.
        is_ordinary = ~found.pseudogene & (found.aligned[:, COLUMN["5a"]] >= N)
        for organism in np.unique(genes.organism_of_record[searched]).tolist():
            dna = self._by_organism[organism]
            dna.evidence.append(evidence.take(genes.organism_of_record[searched] == organism).shifted(first))
            rows = np.flatnonzero(is_searched & (genes.organism_of == organism))
            lineages = classification.lineages[rows]
            dna.lineage_of_record.update(
                zip((genes.record_of[rows] + first).tolist(), lineages.tolist(), strict=True)
            )
            dna.mixed_lineages.update(lineages[classification.mixed[rows]].tolist())
            for lineage in PROKARYOTES:
                if (lineages == lineage).any():
                    chosen = rows[(lineages == lineage) & is_ordinary[rows]]
                    dna.anticodons[lineage].append(found.aligned[chosen][:, ANTICODON])

    def close(self) -> None:
        while self._by_organism:
            organism, dna = self._by_organism.popitem()
            evidence = Evidence.joined(dna.evidence)
            records = evidence.records["record"].tolist()
            for lineage, anticodons in dna.anticodons.items():
                # A record whose tRNAs are of another lineage, such as a host's chromosome, has no say.
                may_be_its = np.array(
                    [dna.lineage_of_record.get(each, lineage) == lineage for each in records]
                )
                self.genomes[organism, lineage] = infer_enzymes(
                    evidence.take(may_be_its),
                    np.concatenate(anticodons),
                    archaeal=lineage == ARCHAEA,
                    mixed=lineage in dna.mixed_lineages,
                )
        self.organisms = np.array([organism for organism, _ in self.genomes], np.int64)

    def enzymes_of(self, organism: int, lineage: int, record: int | None = None) -> Enzymes:
        """The enzymes of an organism, or those that hold for one of its records."""
        if (genomes := self.genomes.get((organism, lineage))) is None:
            return _UNKNOWN[lineage]
        return genomes.overall if record is None else genomes.by_record.get(record, genomes.overall)


_UNKNOWN = {lineage: Enzymes(archaeal=lineage == ARCHAEA) for lineage in PROKARYOTES}
