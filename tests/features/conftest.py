import numpy as np
import pytest

from dihydro.features.encoders import encode, feature_names
from dihydro.sequences import Batch


@pytest.fixture(scope="session")
def named_features():
    """The features of one sequence, by name."""

    def compute(sequence, encoders):
        row = encode(Batch.of([sequence]).bases[None], encoders)[0]
        return dict(zip(feature_names(encoders, len(sequence)), row.tolist(), strict=True))

    return compute


@pytest.fixture(scope="session")
def awkward_windows():
    """Random windows of a length, with and without unknown bases, and some with few distinct k-mers."""

    def make(length):
        rng = np.random.default_rng(length)
        alphabets = ["ACGU", "ACGU", "ACGUACGUN", "AU", "U", "N", "GNN"]
        windows = ["".join(rng.choice(list(alphabet), length)) for alphabet in alphabets]
        return [*windows, "N" * (length // 2) + windows[0][length // 2 :]]

    return make
