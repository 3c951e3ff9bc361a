"""What a prediction asks of a model, whatever its kind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.models.arrays import Arrays
from dihydro.sequences import Bases, Batch, Indices
from dihydro.trna.cloverleaves import Cloverleaves
from dihydro.trna.sprinzl import D_POSITIONS

# What scores outside tRNA are good for: nothing, ranking candidates, or calls like those in tRNA.
Judgement = Literal["none", "ranks", "calls"]


@dataclass(frozen=True)
class Classification:
    """The inferred origin of each of some molecules."""

    given: str  # the option `lineage`
    lineages: Indices  # an index in LINEAGES, or -1 where none is known
    classes: Indices  # the lineage model's finer classes, on which its scores depend
    certainty: Doubles  # the probability of that class
    traits: Doubles  # [molecule, modelled position]: the probability that its organism makes D there
    mixed: NDArray[np.bool_]  # its input's tRNAs of that class are of several organisms, and were not pooled

    def take(self, rows: Indices | NDArray[np.bool_]) -> "Classification":
        return Classification(self.given, *(values[rows] for values in self._arrays()))

    @classmethod
    def joined(cls, parts: Sequence["Classification"]) -> "Classification":
        return cls(parts[0].given, *map(np.concatenate, zip(*map(cls._arrays, parts), strict=True)))

    def _arrays(self) -> tuple[NDArray[Any], ...]:
        return self.lineages, self.classes, self.certainty, self.traits, self.mixed


class Sample(NamedTuple):
    """Distinct molecules that represent their inputs or their records."""

    aligned: Bases
    stated: Indices  # the index in LINEAGE_CHOICES of what the option or the file says of each
    inputs: Indices  # the input that each is from, as a row of the pool


class Pool(NamedTuple):
    """A summary of each input's tRNAs, by class. Only the model that made it reads it."""

    sizes: Doubles  # [input, class]: the expected number of molecules
    counts: Doubles  # [input, class]: what they add to the class's prior
    mixed: NDArray[np.bool_]  # [input, class]: they are of several organisms
    rows: Indices  # [input, class]: their row of `deviations`, or -1 if they were not pooled
    deviations: NDArray[np.float32]  # [row, feature]: how they differ from the usual tRNAs of the class

    @classmethod
    def joined(cls, parts: Sequence["Pool"]) -> "Pool":
        """One pool whose inputs are those of each part in turn."""
        starts = np.cumsum([0, *(len(part.deviations) for part in parts)])
        renumbered = [
            part._replace(rows=np.where(part.rows < 0, -1, part.rows + start))
            for part, start in zip(parts, starts, strict=False)
        ]
        return cls(*map(np.concatenate, zip(*renumbered, strict=True)))


class TrnaUridines(NamedTuple):
    """The uridines of some cloverleaves, on each one's own strand."""

    indices: Indices  # in the batch's buffer
    molecules: Indices  # rows of the cloverleaves
    columns: Indices  # of LABELS, or INTRON_COLUMN


class Pooling(Protocol):
    """Classifies tRNAs with the help of the others in their input."""

    def pool(self, sample: Sample, inputs: int) -> Pool:
        """Summarise this many inputs, each independently of the others. `sample.inputs` must ascend."""

    def classify(self, sample: Sample, records: Indices, pool: Pool, lineage: str) -> Classification:
        """Classify each record. `records` gives each molecule's record, ascending from 0."""


class LineageModel(Protocol):
    """Tells where tRNAs come from."""

    def classify_alone(self, cloverleaves: Cloverleaves, lineage: str) -> Classification:
        """Classify each molecule by itself, within what the option `lineage` allows."""

    @property
    def pooling(self) -> Pooling | None:
        """None if the model can only classify molecules alone."""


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

    @property
    def modelled(self) -> Sequence[str]:
        """The Sprinzl positions at which it expects D."""

    def score_trnas(
        self, batch: Batch, cloverleaves: Cloverleaves, uridines: TrnaUridines, organisms: Classification
    ) -> Doubles:
        """The probability of D at each of `uridines`."""

    def with_enzymes(
        self, classification: Classification, rows: Indices, makes: Mapping[str, Doubles | float]
    ) -> Classification:
        """Replace the guess at where the organism makes D, for the molecules in `rows`.

        `makes` gives a probability for each of `rows` by Sprinzl label, and NaN keeps the guess. A model
        that makes no such guess returns the classification unchanged.
        """

    def makes(self, classification: Classification, label: str) -> Doubles:
        """The probability that each molecule's organism makes D at a Sprinzl position, or NaN if unknown."""

    def arrays(self) -> Arrays: ...


class IgnoresEnzymes:
    """The base of models whose scores do not depend on which enzymes an organism has."""

    modelled: Sequence[str] = D_POSITIONS

    def with_enzymes(
        self, classification: Classification, rows: Indices, makes: Mapping[str, Doubles | float]
    ) -> Classification:
        return classification

    def makes(self, classification: Classification, label: str) -> Doubles:
        return np.full(len(classification.classes), np.nan)


class ConstantOutside(NamedTuple):
    """For a model that knows nothing but tRNA: every other uridine gets one low score."""

    ceiling: float
    judgement: Judgement = "none"

    def score(self, batch: Batch, sites: Indices) -> Doubles:
        return np.full(len(sites), self.ceiling)
