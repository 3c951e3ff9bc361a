"""The recipe `position-rule`: the baseline that the tRNA model must beat."""

import numpy as np

from dihydro.features.sums import Doubles
from dihydro.lineages import LINEAGES
from dihydro.models.position_rule import PositionRule
from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import COMPLETE
from dihydro.training.fitting.trna.numbered import LEAST_D, CloverleafLearner


class PositionRuleLearner(CloverleafLearner):
    def fit(self, rows: Indices, seed: int, records: Indices | None = None) -> PositionRule:
        rows = rows[self.data.maps[self.data.records[rows]] == COMPLETE]
        d, every = self._counts(rows)
        self._require_d(d[:-1].max() >= LEAST_D)
        d[-1] = 0
        pooled = d / (every + 1e-3)  # a tie is no majority
        rates = []
        for lineage in range(len(LINEAGES)):
            d_in_lineage, in_lineage = self._counts(rows[self.lineages[self.data.records[rows]] == lineage])
            d_in_lineage[-1] = 0
            rates.append(d_in_lineage / (in_lineage + 1e-3) if in_lineage.any() else pooled)
        return PositionRule(np.column_stack([*rates, pooled]))

    def score(
        self, model: PositionRule, rows: Indices, lineage_given: bool = False, together: bool = False
    ) -> Doubles:
        return model.rates[
            self.columns[rows], self.lineages[self.data.records[rows]] if lineage_given else -1
        ]
