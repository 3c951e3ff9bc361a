"""Scores for uridines outside tRNA, where D is very rare and the sequence says little about it."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.models.arrays import Arrays, fetch, fetch_number, nest, numbers, require, unnest
from dihydro.models.protocol import Judgement
from dihydro.models.window import WindowModel
from dihydro.sequences import Batch, Indices


@dataclass(frozen=True, eq=False)
class OtherRna:
    """A window model, moved from the share of D in its training data to the share expected in real RNA."""

    model: WindowModel
    trained_share: float
    prior: float
    doubt: float  # the window model's scores are kept this far from 0 and 1

    judgement: ClassVar[Judgement] = "ranks"

    @property
    def ceiling(self) -> float:
        """No site scores more."""
        return float(self._rescale(np.ones(1))[0])

    def score(self, batch: Batch, sites: Indices) -> Doubles:
        return self._rescale(self.model.score(batch, sites))

    def _rescale(self, scores: Doubles) -> Doubles:
        scores = self.doubt + (1 - 2 * self.doubt) * scores
        weighted = scores * (self.prior / self.trained_share)
        return weighted / (weighted + (1 - scores) * ((1 - self.prior) / (1 - self.trained_share)))

    def arrays(self) -> dict[str, NDArray[Any]]:
        shares = np.array([self.trained_share, self.prior])
        return {"shares": shares, **numbers(doubt=self.doubt), **nest("model", self.model.arrays())}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "OtherRna":
        shares = fetch(arrays, "shares", np.float64, (2,))
        require(np.all((shares > 1e-12) & (shares < 1)), "a share of D is not between 0 and 1")
        model, (trained_share, prior) = WindowModel.from_arrays(unnest("model", arrays), {}), shares.tolist()
        return cls(model, trained_share, prior, fetch_number(arrays, "doubt", 0, 0.5))
