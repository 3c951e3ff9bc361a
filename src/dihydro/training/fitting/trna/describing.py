"""Learn, from no labels, how molecules are turned into features."""

import numpy as np
from sklearn.cluster import KMeans

from dihydro.features.sums import Doubles
from dihydro.models.trna.molecule import Compositions, Vocabulary, nearness
from dihydro.sequences import A, Bases, C, G, N, U
from dihydro.trna.cloverleaves import GAP

_LANDMARKS = 256  # more add time and no accuracy
_LEAST_MOLECULES = 3  # with a base and without it, before it is a feature
_NEXT_TO_NOTHING = 1e-4  # a spread or a variance that is rounding error


def vocabulary_of(aligned: Bases) -> Vocabulary:
    codes = np.array([A, C, G, U, GAP], np.uint8)
    counts = np.column_stack([(aligned == code).sum(axis=0) for code in codes])
    known = (aligned != N).sum(axis=0)
    columns, which = np.nonzero((counts >= _LEAST_MOLECULES) & (counts <= known[:, None] - _LEAST_MOLECULES))
    return Vocabulary(columns, codes[which], counts[columns, which] / known[columns])


def fit_compositions(raw: Doubles, dimensions: int, width: float, seed: int) -> Compositions:
    """With landmarks in the first so many dimensions of the composition."""
    known = np.ma.masked_invalid(raw)
    mean, scale = known.mean(axis=1).filled(0), known.std(axis=1).filled(0)
    scale[scale < _NEXT_TO_NOTHING] = 1
    points = np.unique(((known.T - mean) / scale).filled(0)[:, :dimensions].round(4), axis=0)
    # Centres of clusters, and so fewer than there are molecules.
    count = int(np.clip(len(points) // 2, 1, _LANDMARKS))
    return Compositions(
        mean, scale, KMeans(count, n_init=1, random_state=seed).fit(points).cluster_centers_, width
    )


def whitening(landmarks: Doubles, width: float) -> Doubles:
    """Turns nearness to the landmarks into features whose products approximate the kernel (Nyström)."""
    values, vectors = np.linalg.eigh(nearness(landmarks, landmarks.T, width))
    return vectors / np.sqrt(values + _NEXT_TO_NOTHING) @ vectors.T


def unit(features: Doubles) -> float:
    """The factor that gives the average item's features a length of 1."""
    return 1 / np.sqrt((features**2).sum(axis=0).mean() + 1e-9)
