"""Find the weak genes of a record that has many good ones, such as a fungus's mitochondrial genome."""

import numpy as np

from dihydro.trna.profile import BIT, Profile, Table
from dihydro.trna.search.bars import DOUBT, Bars, organelle_share
from dihydro.trna.search.overlaps import winners
from dihydro.trna.search.strands import Strands, joined
from dihydro.trna.search.whole import fit_whole
from dihydro.trna.shapes import IRREGULAR, STANDARD

# Each certain gene takes some of the doubt out of its record's bar, and an organelle's twenty take it all.
_PER_GENE = BIT // 2
_LEAST_RELIEF = BIT  # less is not worth a second search


def fit_in_crowds(strands: Strands, t_arms: Table, certain: Table, profile: Profile, bars: Bars) -> Table:
    """Whole fits at the anchors, under bars that the `certain` genes of their records have lowered."""
    records, sizes = strands.texts["record"], strands.texts["size"]
    certain = certain[winners(strands, certain, certain["merit"])]
    genes = np.bincount(records[certain["text"]], minlength=len(records))[records]
    reliefs = (np.minimum(_PER_GENE * genes, DOUBT * BIT) * organelle_share(sizes)).astype(np.int64)
    if not (reliefs >= _LEAST_RELIEF).any():
        return certain[:0]
    t_arms = t_arms.compress(reliefs[t_arms["text"]] >= _LEAST_RELIEF)
    lowest = bars._replace(whole=bars.whole - DOUBT * BIT)
    fits = joined([fit_whole(strands, t_arms, kind, profile, lowest) for kind in (STANDARD, IRREGULAR)])
    fits["merit"] += reliefs[fits["text"]] - DOUBT * BIT
    return fits
