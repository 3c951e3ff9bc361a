"""The data set `dus-genomes`: the tRNAs of bacterial genomes, and the D that their Dus genes allow."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dihydro.dus.enzymes import Enzymes
from dihydro.dus.evidence import find_evidence
from dihydro.dus.genomes import infer_enzymes
from dihydro.formats.reader import read_sequences
from dihydro.sequences import N, decode
from dihydro.training.datasets.downloads import SOURCES, fetch
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.trna.anticodons import ANTICODON
from dihydro.trna.cloverleaves import find_cloverleaves
from dihydro.trna.sprinzl import COLUMN

# Archaea, and genomes from metagenomes, which name no species.
_LEFT_OUT = ("Methanobrevibacter", "Sulfolobus", "MAG_")
_LARGEST_GENOME = 10**7  # bases, so that each is one batch
GENOME_FILES = tuple(
    name
    for name in SOURCES
    if name.startswith("genomes/prokaryotes/") and not Path(name).name.startswith(_LEFT_OUT)
)


def dus_genomes() -> Dataset:
    """Each distinct tRNA of each genome, with no map."""
    sequences, species, makes = [], [], {}
    for name in GENOME_FILES:
        trnas, enzymes = _read_genome(fetch(name))
        organism = Path(name).name.split(".")[0].replace("_", " ")
        sequences += trnas
        species += [organism] * len(trnas)
        # The tRNAs do not show the loss of every Dus. Taught such genomes, the model takes other bacteria
        # that are as rich in A and T, such as Mycoplasma capricolum, to have none either.
        if enzymes.genes:
            activities = enzymes.activities.items()
            makes[organism] = {
                label: at.probability for label, at in activities if at.probability is not None
            }
    ids = [f"genome_gene_{number}" for number in range(1, len(species) + 1)]
    notes = {"id": ids, "species": species, "lineage": ["bacteria"] * len(species)}
    return replace(Dataset.of_molecules(sequences, [None] * len(species), **notes), makes=makes)


def _read_genome(path: Path) -> tuple[list[str], Enzymes]:
    (genome,) = read_sequences(path, batch_bases=_LARGEST_GENOME)
    found = find_cloverleaves(genome)
    found = found.take(~found.pseudogene & ~found.fragment)
    ordinary = found.aligned[found.aligned[:, COLUMN["5a"]] >= N]  # all but tRNA-Sec
    enzymes = infer_enzymes(find_evidence(genome, found.records), ordinary[:, ANTICODON]).overall
    return [decode(bases[bases < N]) for bases in np.unique(found.aligned, axis=0)], enzymes
