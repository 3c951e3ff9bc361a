"""Search a region for Dus genes, unless it is plainly a eukaryote's DNA."""

import numpy as np

from dihydro.dus.evidence import MIN_RECORD_BASES, Evidence, find_evidence
from dihydro.lineages import IN_EUKARYOTE, LINEAGES
from dihydro.models.protocol import LineageModel
from dihydro.prediction.locate.regions import Region
from dihydro.trna.cloverleaves import Cloverleaves

_PLAINLY = (
    3  # eukaryotic tRNAs that a record needs, and needs again for each of its tRNAs that looks otherwise
)


def dus_evidence(region: Region, trnas: Cloverleaves, model: LineageModel, lineage: str) -> Evidence:
    """What the region shows of Dus genes, with those that it reports placed in their whole records."""
    if _is_eukaryotic(region, trnas, model, lineage):  # `genomes.py` would only discard what was found
        return Evidence()
    evidence = find_evidence(region.searched, trnas.records)
    genes = []
    for gene in evidence.genes:
        sites = region.searched.offsets[gene.record] + np.array([gene.start, gene.end]) - 1
        if region.reports(sites)[0]:
            start, end = region.positions_of(sites, np.full(2, gene.record)).tolist()
            genes.append(gene._replace(start=start, end=end))
    return evidence._replace(genes=tuple(genes))


def _is_eukaryotic(region: Region, trnas: Cloverleaves, model: LineageModel, lineage: str) -> bool:
    """Whether the file or its tRNAs say so of every record that is long enough to hold a Dus gene."""
    batch = region.batch
    in_question = np.diff(batch.offsets) >= MIN_RECORD_BASES
    if lineage == "auto":
        in_question[[record for record, said in batch.lineages.items() if said in IN_EUKARYOTE]] = False
    if not in_question.any():
        return True
    counts = np.bincount(trnas.records, minlength=len(batch))
    if (counts[in_question] < _PLAINLY).any():
        return False
    is_nuclear = model.classify_alone(trnas, lineage).lineages == LINEAGES.index("eukaryote")
    nuclear = np.bincount(trnas.records[is_nuclear], minlength=len(batch))
    return bool((nuclear >= _PLAINLY * (1 + counts - nuclear))[in_question].all())
