"""Estimate the families' scores from tRNAs whose lineage is known, as the search numbers them."""

from collections.abc import Sequence

import numpy as np

from dihydro.lineages import LINEAGES
from dihydro.sequences import Batch, Indices, N
from dihydro.training.profile_estimation.smoothing import frequencies, scores_of
from dihydro.training.profile_estimation.sources import Member
from dihydro.trna.anticodons import AMINO_ACIDS, isotypes
from dihydro.trna.families import ROLES, Families, OneHot
from dihydro.trna.known import fit_known
from dihydro.trna.search import Scoring
from dihydro.trna.shapes import STANDARD

_NEAR_COPY = 4  # differences. So many copies count as one together
_PRIOR = 0.5  # half the usual: these tRNAs are more alike within a family than those of animal mitochondria


def estimate_families(members: Sequence[Member], scoring: Scoring) -> Families:
    found = fit_known(Batch.of([member.sequence for member in members]), scoring)
    found = found.take((found.schemes == STANDARD) & ~found.fragment)
    members = [members[record] for record in found.records]
    lineages = np.array([LINEAGES.index(member.lineage) for member in members])
    roles = _roles(members, isotypes(found.aligned))

    one_hot = OneHot.of(found.aligned)
    unpaired, pairs = (np.zeros((len(LINEAGES), len(ROLES), *part.shape[1:])) for part in one_hot)
    for lineage, role in np.ndindex(len(LINEAGES), len(ROLES)):
        rows = np.flatnonzero((lineages == lineage) & (roles == role))
        differences = (found.aligned[rows, None] != found.aligned[None, rows]).sum(axis=2)
        weights = 1 / (differences <= _NEAR_COPY).sum(axis=1)
        for counts, part in zip((unpaired, pairs), one_hot, strict=True):
            counts[lineage, role] = np.tensordot(weights, part[rows], axes=1)

    unpaired, pairs = (frequencies(part, np.ones(part.shape[2:]), _PRIOR)[0] for part in (unpaired, pairs))
    return Families(scores_of(unpaired * ([N] * N + [1])), scores_of(pairs * N * N))


def _roles(members: Sequence[Member], read: Indices) -> Indices:
    """Give each tRNA's index in ROLES, or -1: by its anticodon, or for CAU by its source's name for it."""
    names = np.array([*AMINO_ACIDS, ""])[read]
    roles = [member.role if name == "Met" else name for member, name in zip(members, names, strict=True)]
    return np.array([ROLES.index(role) if role in ROLES else -1 for role in roles])
