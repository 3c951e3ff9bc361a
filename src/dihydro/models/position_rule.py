"""The baseline: how often a uridine at this Sprinzl position is D in this lineage."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.lineages import LINEAGES, lineage_index
from dihydro.models.arrays import Arrays
from dihydro.models.calls import UNMEASURED_NOISE
from dihydro.models.protocol import Classification, ConstantOutside, IgnoresEnzymes, Outside, TrnaUridines
from dihydro.models.trna.storage import fetch_rates, rate_arrays
from dihydro.sequences import Batch
from dihydro.trna.cloverleaves import Cloverleaves


@dataclass(frozen=True, eq=False)
class PositionRule(IgnoresEnzymes):
    """`rates` has a column for each lineage, and a last for all of them together."""

    rates: Doubles
    metadata: dict[str, Any] = field(default_factory=dict)

    kind: ClassVar[str] = "position-rule"
    lineage_model: ClassVar[None] = None
    noise: ClassVar[float] = UNMEASURED_NOISE

    @property
    def outside(self) -> Outside:
        return ConstantOutside(float(self.rates[-1].max()))

    def score_trnas(
        self, batch: Batch, cloverleaves: Cloverleaves, uridines: TrnaUridines, organisms: Classification
    ) -> Doubles:
        return self.rates_in(organisms.given)[uridines.columns]

    def rates_in(self, lineage: str) -> Doubles:
        return self.rates[:, lineage_index(lineage)]

    def arrays(self) -> dict[str, NDArray[Any]]:
        return rate_arrays(self.rates)

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: dict[str, Any]) -> "PositionRule":
        return cls(fetch_rates(arrays, len(LINEAGES) + 1), metadata)
