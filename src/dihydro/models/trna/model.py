"""The model that scores a uridine by its place in the cloverleaf, its organism and its whole molecule.

P(D) = P(the organism makes D at this position) × P(it does so in this molecule), both for the one class that
the molecule was taken for. Doubt about that class draws the score towards the threshold for a call, and never
across it, so a call, its lineage and its enzyme always agree.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.models.arrays import Arrays, fetch, nest, require, unnest
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.models.other import OtherRna
from dihydro.models.protocol import Classification, ConstantOutside, Outside, TrnaUridines
from dihydro.models.trna.classes import CLASSES
from dihydro.models.trna.molecule import distinct, in_parts, shown
from dihydro.models.trna.network import LineageNetwork
from dihydro.models.trna.pooling import OrganismModel
from dihydro.models.trna.regression import LineageRegression
from dihydro.models.trna.repertoire import Repertoire
from dihydro.models.trna.sites import SiteModel
from dihydro.models.trna.storage import fetch_positions, fetch_rates, labels_text, rate_arrays
from dihydro.sequences import Batch, Indices, U
from dihydro.trna.cloverleaves import Cloverleaves

DOUBT = 0.85  # below 1, since in the wrong class a molecule often gets the right calls all the same


@dataclass(frozen=True, eq=False)
class TrnaModel:
    """`positions` are the columns where D is common enough to model. Elsewhere the score is its rate."""

    positions: Indices
    rates: Doubles
    lineage_model: OrganismModel
    sites: SiteModel
    noise: float
    other: OtherRna | None = None
    metadata: dict[str, Any] = field(default_factory=dict)

    kind: ClassVar[str] = "trna"

    @property
    def outside(self) -> Outside:
        return self.other or ConstantOutside(float(self.rates[-1]))

    def score_trnas(
        self, batch: Batch, cloverleaves: Cloverleaves, uridines: TrnaUridines, organisms: Classification
    ) -> Doubles:
        return self.score_columns(cloverleaves, organisms)[uridines.molecules, uridines.columns]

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
        doubt = DOUBT * (1 - organisms.certainty[:, None])
        scores[:, self.positions] = in_class + doubt * (CALL_THRESHOLD - in_class)
        return scores

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "positions": labels_text(self.positions),
            "known_classes": self.lineage_model.known_classes,
            "noise": np.array(self.noise),
            **rate_arrays(self.rates),
            **nest("network", self.lineage_model.network.arrays()),
            **nest("regression", self.lineage_model.regression.arrays()),
            **nest("repertoire", self.lineage_model.repertoire.arrays()),
            **nest("sites", self.sites.arrays()),
            **(nest("other", self.other.arrays()) if self.other else {}),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: dict[str, Any]) -> "TrnaModel":
        positions, other = fetch_positions(arrays), unnest("other", arrays)
        noise = float(fetch(arrays, "noise", np.float64, ()))
        require(0 <= noise <= 1, "its noise is not a difference between probabilities")
        return cls(
            positions,
            fetch_rates(arrays),
            OrganismModel(
                fetch(arrays, "known_classes", np.bool_, (len(CLASSES),)),
                LineageNetwork.from_arrays(unnest("network", arrays)),
                LineageRegression.from_arrays(unnest("regression", arrays)),
                Repertoire.from_arrays(unnest("repertoire", arrays), len(positions)),
            ),
            SiteModel.from_arrays(unnest("sites", arrays), len(positions)),
            noise,
            OtherRna.from_arrays(other) if other else None,
            metadata,
        )
