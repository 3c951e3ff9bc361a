"""Spot the gene of cytochrome c oxidase subunit 1, which every animal's mitochondrial genome has.

It earns a record the full search of `mitochondria.py` even where no tRNA is clear, as in nematodes.
"""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import N
from dihydro.trna.anticodons import GENETIC_CODE
from dihydro.trna.search.seeds import SeedTable, find_seeds
from dihydro.trna.search.strands import Strands

# The protein around the histidine that holds its copper. The scan looks for the codons of HPE.
_BEFORE, _CORE, _AFTER = "QHLFWFFG", "HPE", "VYILILPGFG"
# Animals differ from this by a few residues. The standard code will do: only W is read otherwise.
_MAX_DIFFERENT = 7


@cache
def _core_table() -> SeedTable:
    codons = [[codon for codon, read in enumerate(GENETIC_CODE) if read == residue] for residue in _CORE]
    scores = np.zeros((len(GENETIC_CODE),) * len(_CORE), np.int16)
    for word in product(*codons):
        scores[word] = 1
    return SeedTable(scores.ravel(), length=9, to_seed=-8)


def has_cox1(strands: Strands, wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which of the wanted targets hold the gene."""
    targets = strands.targets
    ends = np.where(wanted, targets["end"], 0)
    seeds = find_seeds(strands, _core_table(), targets["start"], ends, np.ones(len(targets), np.int64))
    protein = np.array(list(_BEFORE + _CORE + _AFTER))
    places = seeds["at"][:, None] + np.arange(3 * len(protein)) - 3 * len(_BEFORE)
    codons = (strands.bases[places] % N).reshape(len(seeds), len(protein), 3) @ (16, 4, 1)
    different = (np.array(list(GENETIC_CODE))[codons] != protein).sum(axis=1)
    return np.isin(np.arange(len(targets)), seeds["target"][different <= _MAX_DIFFERENT])
