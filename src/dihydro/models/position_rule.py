"""The baseline: how often a uridine at this Sprinzl position is D in this lineage."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.lineages import LINEAGES, lineage_index
from dihydro.models.arrays import Arrays
from dihydro.models.trna_model import fetch_rates, rate_arrays


@dataclass(frozen=True, eq=False)
class PositionRule:
    """`rates` has a column for each lineage, and a last for all of them together."""

    rates: Doubles
    metadata: dict[str, Any] = field(default_factory=dict)

    kind: ClassVar[str] = "position-rule"

    def rates_in(self, lineage: str) -> Doubles:
        return self.rates[:, lineage_index(lineage)]

    def arrays(self) -> dict[str, NDArray[Any]]:
        return rate_arrays(self.rates)

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: dict[str, Any]) -> "PositionRule":
        return cls(fetch_rates(arrays, len(LINEAGES) + 1), metadata)
