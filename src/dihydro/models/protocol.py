"""What a prediction asks of a model, whatever its kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.models.arrays import Arrays
from dihydro.sequences import Bases, Batch, Indices
from dihydro.trna.cloverleaves import Cloverleaves

# What scores outside tRNA are good for: nothing, ranking candidates, or calls like those in tRNA.
Judgement = Literal["none", "ranks", "calls"]


@dataclass(frozen=True)
class Classification:
    """What each of some molecules was taken for."""

    given: str  # the option `lineage`
    lineages: Indices  # an index in LINEAGES, or -1 where none is known
    # The lineage model's own finer account, which its scores follow from.
    classes: Indices
    certainty: Doubles  # the probability of that class
    traits: Doubles  # [molecule, trait]

    def take(self, rows: Indices | NDArray[np.bool_]) -> "Classification":
        return Classification(self.given, *(values[rows] for values in self._arrays()))

    @classmethod
    def joined(cls, parts: Sequence["Classification"]) -> "Classification":
        return cls(parts[0].given, *map(np.concatenate, zip(*map(cls._arrays, parts), strict=True)))

    def _arrays(self) -> tuple[NDArray[Any], ...]:
        return self.lineages, self.classes, self.certainty, self.traits


class Sample(NamedTuple):
    """Distinct molecules that speak for their input or their record."""

    aligned: Bases
    stated: Indices  # the index in LINEAGE_CHOICES of what the option or the file says of each
    inputs: Indices  # which of the inputs of a survey each is from


class Pool(NamedTuple):
    """What the tRNAs of each of some inputs say together, for each class."""

    company: Doubles  # [input, class]: how many others of the class a tRNA has there
    departures: Doubles  # [input, class, feature]: how they differ from the usual tRNAs of the class


class TrnaUridines(NamedTuple):
    """The uridines of some cloverleaves, on each one's own strand."""

    indices: Indices  # in the batch's buffer
    molecules: Indices  # rows of the cloverleaves
    columns: Indices  # of LABELS, or INTRON_COLUMN


class Pooling(Protocol):
    """Judges tRNAs together."""

    def pool(self, sample: Sample, inputs: int) -> Pool:
        """Of so many inputs at once, each apart from the others."""

    def classify(self, sample: Sample, records: Indices, survey: Pool, lineage: str) -> Classification:
        """A verdict on each record of the inputs surveyed. `records` numbers each witness's, ascending."""


class LineageModel(Protocol):
    """Tells where tRNAs come from."""

    def classify_alone(self, cloverleaves: Cloverleaves, lineage: str) -> Classification:
        """The verdicts that follow from each molecule by itself, and from the option `lineage`."""

    @property
    def pooling(self) -> Pooling | None:
        """None if the model can only judge molecules alone."""


class Outside(Protocol):
    """Scores uridines that lie in no tRNA."""

    @property
    def judgement(self) -> Judgement: ...

    @property
    def ceiling(self) -> float:
        """No site scores more."""

    def score(self, batch: Batch, sites: Indices) -> Doubles: ...


@runtime_checkable
class Model(Protocol):
    @property
    def kind(self) -> str: ...

    @property
    def metadata(self) -> dict[str, Any]: ...

    @property
    def lineage_model(self) -> LineageModel | None:
        """None if the model infers no lineage. Results then show the default model's."""

    @property
    def outside(self) -> Outside: ...

    @property
    def noise(self) -> float:
        """How far a mutation elsewhere must move a score before the move is worth reporting."""

    def score_trnas(
        self, batch: Batch, cloverleaves: Cloverleaves, uridines: TrnaUridines, organisms: Classification
    ) -> Doubles:
        """The probability of D at each of `uridines`."""

    def arrays(self) -> Arrays: ...


class ConstantOutside(NamedTuple):
    """For a model that knows nothing but tRNA: every other uridine gets one low score."""

    ceiling: float
    judgement: Judgement = "none"

    def score(self, batch: Batch, sites: Indices) -> Doubles:
        return np.full(len(sites), self.ceiling)
