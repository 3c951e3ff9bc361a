"""The model that scores a uridine by its place in the cloverleaf, its organism and its whole molecule.

P(D) = P(the organism makes D at this position) × P(it does so in this molecule), both for the one class that
the molecule was taken for. Doubt about that class draws the score towards the threshold for a call, and never
across it, so a call, its lineage and its enzyme always agree.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.models.arrays import Arrays, fetch_number, nest, numbers, unnest
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.models.other import OtherRna
from dihydro.models.protocol import Classification, ConstantOutside, Outside, TrnaUridines
from dihydro.models.trna.molecule import distinct, in_parts, shown
from dihydro.models.trna.pooling import OrganismModel
from dihydro.models.trna.sites import SiteModel
from dihydro.models.trna.storage import fetch_positions, fetch_rates, labels_text, rate_arrays
from dihydro.sequences import Batch, Indices, U
from dihydro.trna.cloverleaves import Cloverleaves
from dihydro.trna.sprinzl import LABELS


@dataclass(frozen=True, eq=False)
class TrnaModel:
    """`positions` are the columns where D is common enough to model. Elsewhere the score is its rate."""

    positions: Indices
    rates: Doubles
    lineage_model: OrganismModel
    sites: SiteModel
    doubt: float  # how far a wholly uncertain class draws a score towards the threshold, from 0 to 1
    noise: float
    other: OtherRna | None = None
    metadata: dict[str, Any] = field(default_factory=dict)

    kind: ClassVar[str] = "trna"

    @property
    def outside(self) -> Outside:
        return self.other or ConstantOutside(float(self.rates[-1]))

    @property
    def modelled(self) -> list[str]:
        return [LABELS[column] for column in self.positions]

    def score_trnas(
        self, batch: Batch, cloverleaves: Cloverleaves, uridines: TrnaUridines, organisms: Classification
    ) -> Doubles:
        return self.score_columns(cloverleaves, organisms)[uridines.molecules, uridines.columns]

    def with_enzymes(
        self, classification: Classification, rows: Indices, makes: Mapping[str, Doubles | float]
    ) -> Classification:
        traits = classification.traits.copy()
        for position, label in enumerate(self.modelled):
            known = makes.get(label, np.nan)
            traits[rows, position] = np.where(np.isnan(known), traits[rows, position], known)
        return replace(classification, traits=traits)

    def makes(self, classification: Classification, label: str) -> Doubles:
        by_label = dict(zip(self.modelled, classification.traits.T, strict=True))
        return by_label.get(label, np.full(len(classification.classes), np.nan))

    def score_columns(self, cloverleaves: Cloverleaves, organisms: Classification) -> Doubles:
        """P(D) by molecule and column, the last being for introns."""
        aligned, classes = shown(cloverleaves.aligned), organisms.classes
        firsts, copy_of = distinct(np.column_stack([aligned, classes.astype(np.uint8)]))
        acted_on = np.zeros((len(firsts), len(self.positions)))
        wanted = aligned[firsts][:, self.positions] == U
        some = np.flatnonzero(wanted.any(axis=1))
        for part in filter(len, in_parts(some[np.argsort(classes[firsts[some]], kind="stable")])):
            acted_on[part] = self.sites.score(aligned[firsts[part]], classes[firsts[part]], wanted[part])
        scores = np.tile(self.rates, (len(cloverleaves), 1))
        in_class = organisms.traits * acted_on[copy_of]
        doubt = self.doubt * (1 - organisms.certainty[:, None])
        scores[:, self.positions] = in_class + doubt * (CALL_THRESHOLD - in_class)
        return scores

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "positions": labels_text(self.positions),
            **numbers(doubt=self.doubt, noise=self.noise),
            **rate_arrays(self.rates),
            **self.lineage_model.arrays(),
            **nest("sites", self.sites.arrays()),
            **(nest("other", self.other.arrays()) if self.other else {}),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: dict[str, Any]) -> "TrnaModel":
        positions, other = fetch_positions(arrays), unnest("other", arrays)
        return cls(
            positions,
            fetch_rates(arrays),
            OrganismModel.from_arrays(arrays, len(positions)),
            SiteModel.from_arrays(unnest("sites", arrays), len(positions)),
            fetch_number(arrays, "doubt", 0, 1),
            fetch_number(arrays, "noise", 0, 1),
            OtherRna.from_arrays(other) if other else None,
            metadata,
        )
