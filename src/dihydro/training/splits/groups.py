"""The groups of records that stay together in a fold: genera, and families of similar sequences."""

import re

import numpy as np
from numpy.typing import NDArray

from dihydro.errors import TrainingError
from dihydro.sequences import Indices
from dihydro.training.comparing import Mask
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.splits.similarity import Likeness, families, resembling

# For data that chain into one family: a stricter identity, with ever longer words.
_NARROWER_IDENTITY = 0.9
_NARROWER_WORDS = (1.0, 1.25, 1.5)  # times the usual word


def genera(data: Dataset) -> NDArray[np.str_]:
    """The genus of each record. `E. coli` joins `Escherichia coli` where the data hold both."""
    names = [
        re.findall(r"[^\W_]+", (species or "").lower().removeprefix("candidatus")) for species in data.species
    ]
    if [] in names:
        raise TrainingError(
            f"the protocol genus needs a species for every record, and {names.count([]):,} of {len(names):,} "
            f"have none, such as {data.batch.ids[names.index([])]}; fill in a column 'species', or use family"
        )
    spelled_out = {(name[0][0], *name[1:2]): name[0] for name in names if len(name[0]) > 1}
    return np.array([spelled_out.get(tuple(name[:2]), name[0]) for name in names])


def narrowed(data: Dataset, groups: Indices, likeness: Likeness) -> Indices:
    """Split the families by stricter rules if one holds over half of a class, or else return `groups`.

    Overlapping windows of related molecules can chain into one family that leaves nothing to learn from.
    A family of close copies is no such chain, and stays whole.
    """
    if _lopsided(data, groups):
        for multiple in _NARROWER_WORDS:
            stricter = Likeness(_NARROWER_IDENTITY, int(likeness.word * multiple))
            narrower = families(data.sequences, likeness=stricter)
            if not _lopsided(data, narrower):
                return narrower
    return groups


def keeping_first_families(data: Dataset, joined: Indices, likeness: Likeness) -> Indices:
    """Groups in which the first of several data sets has the families that it has alone.

    `joined` are the families of all records. A later record takes the group of its first relative in the
    first data set. So adding data moves none of that set's records, even where it links two of its families.
    """
    first = data.parts == data.parts[0]
    if first.all():
        return joined
    alone = families([data.sequences[record] for record in np.flatnonzero(first)], likeness=likeness)
    group_of_family = alone.max() + 1 + np.arange(joined.max() + 1)
    met, first_relative = np.unique(joined[first], return_index=True)
    group_of_family[met] = alone[first_relative]
    groups = group_of_family[joined]
    groups[first] = alone
    return groups


def like_any(data: Dataset, queries: Mask, references: Mask, likeness: Likeness) -> Mask:
    """Which of the records `queries` are like one of the records `references`, as any recipe sees them."""
    found = np.zeros_like(queries)
    if queries.any() and references.any():
        # A gene and its mature tRNA can differ too much in tail and intron to be alike as wholes.
        views = [data.sequences, data.trna_cores] if data.kind == "molecules" else [data.sequences]
        for sequences in views:
            unsettled = queries & ~found
            asked, known = ([sequences[i] for i in np.flatnonzero(side)] for side in (unsettled, references))
            found[unsettled] = resembling(asked, known, likeness)
    return found


def labelled(data: Dataset) -> Mask:
    """The records that have a labelled site."""
    return np.bincount(data.records, minlength=len(data.batch)) > 0


def _lopsided(data: Dataset, groups: Indices) -> bool:
    classes = (groups[data.records[data.labels == label]] for label in (0, 1))
    return any(2 * np.bincount(rows, minlength=1).max() > len(rows) for rows in classes)
