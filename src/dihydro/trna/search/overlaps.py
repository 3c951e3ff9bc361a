"""Choose among fits that explain the same bases."""

import numpy as np
from numpy.typing import NDArray

from dihydro.kernels import kernel
from dihydro.sequences import Indices
from dihydro.trna.profile import BIT, Table
from dihydro.trna.search.bars import CERTAIN
from dihydro.trna.search.strands import Strands, in_record
from dihydro.trna.shapes import REDUCED

_SHARED_BASES = 8  # neighbouring genes, in mitochondria above all, may overlap by this much
# A cloverleaf's reverse complement folds too. A record of about one tRNA is far likelier to be its own
# strand, by this much. The edge is halved at `_STRAND_KNOWN` bases, and a genome has none.
FORWARD_EDGE, _STRAND_KNOWN = 6 * BIT, 300


def is_certain(fits: Table) -> NDArray[np.bool_]:
    """Whole fits of the full kinds that are too good to need a rival."""
    return np.asarray((fits["score"] >= CERTAIN) & (fits["scheme"] < REDUCED) & (fits["fragment"] == 0))


def spans(strands: Strands, fits: Table) -> tuple[Indices, Indices]:
    """Where each fit starts and ends on its record's plus strand. Across the origin, it starts below 0."""
    texts = strands.texts[fits["text"]]
    five_prime = in_record(texts, np.maximum(fits["start"], texts["start"]))
    three_prime = in_record(texts, np.minimum(fits["end"], texts["end"]) - 1)
    return np.minimum(five_prime, three_prime), np.maximum(five_prime, three_prime) + 1


def is_due(strands: Strands, fits: Table) -> NDArray[np.bool_]:
    """All fits but those in a seam that do not cross the origin, which are found in the record itself."""
    texts = strands.texts[fits["text"]]
    origins = (texts["start"] + texts["end"]) // 2
    inside = (fits["start"] >= texts["start"]) & (fits["end"] <= texts["end"])
    return np.asarray(~texts["seam"] | inside & (fits["start"] < origins) & (fits["end"] > origins))


def winners(strands: Strands, fits: Table, merits: Indices) -> Indices:
    """Rows of the fits that are taken, best first: each unless a better one that was taken overlaps it."""
    texts = strands.texts[fits["text"]]
    edges = FORWARD_EDGE / (1 + (texts["size"] / _STRAND_KNOWN) ** 2) * ~texts["reverse"]
    lows, highs = spans(strands, fits)
    order = np.lexsort([texts["reverse"], lows, -(merits + edges.astype(np.int64))])
    # The first texts are the records' plus strands.
    records = strands.texts[texts["record"][order]]
    taken = np.zeros(len(order), np.bool_)
    trim = _SHARED_BASES // 2
    _take(
        records, lows[order] + trim, highs[order] - trim, np.zeros(len(strands.bases) // 2, np.bool_), taken
    )
    return order[taken]


@kernel
def _take(
    records: Table, lows: Indices, highs: Indices, used: NDArray[np.bool_], taken: NDArray[np.bool_]
) -> None:
    for row in range(len(taken)):
        own = used[records[row]["start"] : records[row]["end"]]  # a negative index counts from its end
        taken[row] = True
        for i in range(lows[row], highs[row]):
            if own[i]:
                taken[row] = False
                break
        if taken[row]:
            for i in range(lows[row], highs[row]):
                own[i] = True
