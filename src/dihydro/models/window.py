"""Models that see only a fixed window around each site."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from dihydro.errors import ModelError, UsageError
from dihydro.features.encoders import FeatureSet, blocks, expand, feature_names
from dihydro.features.sums import Doubles
from dihydro.features.windows import Block, Features
from dihydro.models.arrays import Arrays, as_text, fetch, fetch_text, nest, require, unnest
from dihydro.models.calls import UNMEASURED_NOISE
from dihydro.models.classifiers import Classifier
from dihydro.models.protocol import Classification, IgnoresEnzymes, Judgement, Outside, TrnaUridines
from dihydro.sequences import Batch, Indices
from dihydro.trna.cloverleaves import Cloverleaves

COMBINERS = ("mean", "vote")
MAX_MEMBERS = 100


def standardise(
    features: NDArray[Any], mean: NDArray[Any], scale: NDArray[Any], out: Features | None = None
) -> Features:
    """Centre and scale each column. Fitting and predicting both use this, so they round alike."""
    with np.errstate(over="ignore"):
        centred = np.subtract(features, mean, out=out, dtype=np.float32)
        return np.divide(centred, scale, out=centred, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Member:
    """A classifier that reads the `columns` of its encoders' features. `mean` and `scale` go by column."""

    encoders: Sequence[str]
    columns: Indices
    mean: NDArray[Any] | None
    scale: NDArray[Any] | None
    classifier: Classifier

    def __post_init__(self) -> None:
        require((self.mean is None) == (self.scale is None), "it has only one of mean and scale")
        sizes = {len(part) for part in (self.columns, self.mean, self.scale) if part is not None}
        require(sizes == {self.classifier.width}, "its columns, scaling and classifier differ in width")
        require(self.scale is None or np.all(self.scale > 0), "a scale is not positive")

    @property
    def used_columns(self) -> Indices:
        """The columns that the classifier ever reads."""
        return np.asarray(self.columns)[self.classifier.used]

    def score_used(self, features: Features) -> Doubles:
        """Probabilities from a row for each of `used_columns` and a column for each site, scaled in place."""
        if self.mean is not None and self.scale is not None:
            used = self.classifier.used
            standardise(features.T, self.mean[used], self.scale[used], out=features.T)
        return self.classifier.score_used(features)

    def arrays(self) -> dict[str, NDArray[Any]]:
        scaling = {"mean": self.mean, "scale": self.scale} if self.mean is not None else {}
        return {
            "encoders": as_text(",".join(expand(self.encoders))),
            "columns": np.asarray(self.columns, np.int64),
            **{name: np.asarray(values, np.float32) for name, values in scaling.items()},
            **nest("classifier", self.classifier.arrays()),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Member":
        mean, scale = (
            fetch(arrays, n, np.float32, (None,)) if n in arrays else None for n in ("mean", "scale")
        )
        encoders = fetch_text(arrays, "encoders")
        require(len(encoders) <= 1000, "its list of encoders is too long")
        classifier = Classifier.from_arrays(unnest("classifier", arrays))
        return cls(expand(encoders), fetch(arrays, "columns", np.int64, (None,)), mean, scale, classifier)


@dataclass(frozen=True, eq=False)
class WindowModel(IgnoresEnzymes):
    """Members that score the same window. The score is their mean, or with "vote" their median.

    The median is 0.5 or more when most members call D, and unlike a count of votes it still ranks sites.
    """

    window: int
    members: Sequence[Member]
    combine: str = "mean"
    metadata: dict[str, Any] = field(default_factory=dict)

    kind: ClassVar[str] = "window"
    lineage_model: ClassVar[None] = None
    noise: ClassVar[float] = UNMEASURED_NOISE
    # A window model cannot tell tRNA from other RNA, so it serves as `outside` too.
    judgement: ClassVar[Judgement] = "calls"
    ceiling: ClassVar[float] = 1.0

    def __post_init__(self) -> None:
        require(1 <= len(self.members) <= MAX_MEMBERS, f"it needs 1 to {MAX_MEMBERS} members")
        require(self.combine in COMBINERS, f"members combine by {' or '.join(COMBINERS)}")

    def score(self, batch: Batch, sites: Indices) -> Doubles:
        """The probability of D at each buffer index."""
        scores = np.empty(len(sites))
        for part in blocks(len(sites), max(self.window, *map(len, self._feature_sets))):
            block = Block.cut(batch, sites[part], self.window)
            pairs = zip(self.members, self._feature_sets, strict=True)
            scores[part] = self._combine([m.score_used(features.compute(block)) for m, features in pairs])
        return scores

    @property
    def outside(self) -> Outside:
        return self

    def score_trnas(
        self, batch: Batch, cloverleaves: Cloverleaves, uridines: TrnaUridines, organisms: Classification
    ) -> Doubles:
        return self.score(batch, uridines.indices)

    def score_features(self, matrices: Sequence[Features]) -> Doubles:
        """The same scores, from the result of `encode` for each member."""
        pairs = zip(self.members, matrices, strict=True)
        return self._combine([m.score_used(np.asarray(x, np.float32).T[m.used_columns]) for m, x in pairs])

    def feature_names(self) -> list[list[str]]:
        """The names of each member's columns."""
        names = (np.array(feature_names(member.encoders, self.window)) for member in self.members)
        return [every[member.columns].tolist() for every, member in zip(names, self.members, strict=True)]

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any]] = {
            "window": np.array(self.window, np.int64),
            "combine": as_text(self.combine),
            "members": np.array(len(self.members), np.int64),
        }
        for index, member in enumerate(self.members):
            arrays |= nest(f"member{index}", member.arrays())
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: dict[str, Any]) -> "WindowModel":
        window, count = (int(fetch(arrays, name, np.int64, ())) for name in ("window", "members"))
        require(count <= MAX_MEMBERS, f"it has {count} members")
        try:
            members = [Member.from_arrays(unnest(f"member{index}", arrays)) for index in range(count)]
            for member in members:
                width = len(FeatureSet(member.encoders, window))
                columns = np.unique(member.columns)
                require(len(columns) == len(member.columns), "it reads a column twice")
                require(0 <= columns[0] <= columns[-1] < width, "it reads a column that does not exist")
        except UsageError as error:
            raise ModelError(f"the model is not valid, or needs a newer dihydro: {error}") from None
        return cls(window, members, fetch_text(arrays, "combine", COMBINERS), metadata)

    @cached_property
    def _feature_sets(self) -> list[FeatureSet]:
        return [FeatureSet(member.encoders, self.window, member.used_columns) for member in self.members]

    def _combine(self, scores: list[Doubles]) -> Doubles:
        if self.combine == "vote":
            return np.median(scores, axis=0)
        return sum(scores[1:], scores[0]) / len(scores)
