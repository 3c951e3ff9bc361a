"""Spot the gene of cytochrome c oxidase subunit 1, which every animal's mitochondrial genome has.

It marks a record as worth a close look even where no tRNA is clear, as in many nematodes.
"""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import N
from dihydro.trna.anticodons import GENETIC_CODE
from dihydro.trna.search.strands import Strands, Words, find_anchors

# The protein around the histidine that holds its copper. The scan looks for the codons of HPE.
_BEFORE, _CORE, _AFTER = "QHLFWFFG", "HPE", "VYILILPGFG"
# Animals differ from this by a few residues. The standard code will do: only W is read otherwise.
_MOST_DIFFERENT = 7


@cache
def _core_words() -> Words:
    codons = [[codon for codon, read in enumerate(GENETIC_CODE) if read == residue] for residue in _CORE]
    scores = np.zeros((len(GENETIC_CODE),) * len(_CORE), np.int16)
    for word in product(*codons):
        scores[word] = 1
    return Words(scores.ravel(), length=9, to_anchor=-8)


def has_cox1(strands: Strands, wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which of the wanted texts hold the gene."""
    texts = strands.texts
    ends = np.where(wanted, texts["end"], 0)
    anchors = find_anchors(strands, _core_words(), texts["start"], ends, np.ones(len(texts), np.int64))
    protein = np.array(list(_BEFORE + _CORE + _AFTER))
    places = anchors["at"][:, None] + np.arange(3 * len(protein)) - 3 * len(_BEFORE)
    codons = (strands.bases[places] % N).reshape(len(anchors), len(protein), 3) @ (16, 4, 1)
    different = (np.array(list(GENETIC_CODE))[codons] != protein).sum(axis=1)
    return np.isin(np.arange(len(texts)), anchors["text"][different <= _MOST_DIFFERENT])
