"""The second stage: what organism each tRNA comes from.

It takes two passes. `weigh` and `Census.add` see every batch of the run, and only then does `Census.infer`.
"""

from dataclasses import dataclass

from dihydro.features.sums import Doubles
from dihydro.models.protocol import LineageModel, Organisms
from dihydro.prediction.locate import Located


@dataclass(frozen=True)
class Weighed(Located):
    evidence: Doubles  # a row for each cloverleaf


@dataclass(frozen=True)
class Inferred(Weighed):
    organisms: Organisms


def weigh(located: Located, model: LineageModel) -> Weighed:
    """What each molecule says by itself. This runs on threads."""
    return Weighed(**vars(located), evidence=model.weigh(located.cloverleaves))


class Census:
    """The evidence of a whole run."""

    def __init__(self, model: LineageModel, lineage: str) -> None:
        self.model, self.lineage = model, lineage

    def add(self, weighed: Weighed) -> None:
        """Each molecule is judged alone, so there is nothing to gather."""

    def infer(self, weighed: Weighed) -> Inferred:
        return Inferred(**vars(weighed), organisms=self.model.infer(weighed.evidence, self.lineage))
