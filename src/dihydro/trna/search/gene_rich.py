"""Find the weak genes of a record that has many good ones, such as a fungus's mitochondrial genome."""

import numpy as np

from dihydro.trna.profile import BIT
from dihydro.trna.search.fits import Fits, joined
from dihydro.trna.search.overlaps import non_overlapping
from dihydro.trna.search.seeds import Search, Seeds
from dihydro.trna.search.thresholds import PRIOR_BITS, organelle_weight
from dihydro.trna.search.whole import fit_whole
from dihydro.trna.shapes import IRREGULAR, STANDARD

# Each confident gene lowers its record's threshold by this much, until the prior against a tRNA is used up.
_PER_GENE, _MAX_DISCOUNT = BIT // 2, PRIOR_BITS * BIT


def fit_in_gene_rich(search: Search, t_arms: Seeds, confident: Fits) -> Fits:
    """Whole fits at the seeds, under thresholds that the confident genes of their records have lowered."""
    records, sizes = search.strands.targets["record"], search.strands.targets["size"]
    confident = confident[non_overlapping(search.strands, confident, confident["net_score"])]
    genes = np.bincount(records[confident["target"]], minlength=len(records))[records]
    discounts = (np.minimum(_PER_GENE * genes, _MAX_DISCOUNT) * organelle_weight(sizes)).astype(np.int64)
    t_arms = t_arms.compress(discounts[t_arms["target"]] > 0)
    lenient = search._replace(thresholds=search.thresholds.lowered(_MAX_DISCOUNT))
    fits = joined([fit_whole(lenient, t_arms, kind) for kind in (STANDARD, IRREGULAR)])
    fits["net_score"] += discounts[fits["target"]] - _MAX_DISCOUNT
    return fits
