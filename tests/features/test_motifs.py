from itertools import product
from math import sqrt

import numpy as np
import pytest

from dihydro.features.encoders import encode, feature_names
from dihydro.sequences import decode

ENCODERS = ["core", "thirds", "codons", "gaps"]


def words(k):
    return ["".join(letters) for letters in product("ACGU", repeat=k)]


def codon_score(word):
    if "N" in word:
        return 0
    return -3 if word in ("UAA", "UAG", "UGA") else int(word[0] in "AG" and word[2] in "CU")


def literal(window):
    middle, values = len(window) // 2, {}
    for k in (1, 2, 3):
        for offset, word in product(range(-2, 6 - k), words(k)):
            values[f"core_{offset:+d}_{word}"] = middle + offset >= 0 and window.startswith(
                word, middle + offset
            )

    triplets = [window[i : i + 3] for i in range(len(window) - 2)]
    frames = [triplets[frame::3][: len(triplets) // 3] for frame in range(3)]
    first, second = (len(triplets) + 2) // 3, (len(triplets) + 2) // 3 + (len(triplets) + 1) // 3
    stretches = {
        "thirds_left": triplets[:first],
        "thirds_middle": triplets[first:second],
        "thirds_right": triplets[second:],
        "codons": max(frames, key=lambda codons: sum(map(codon_score, codons))),
    }
    for (name, stretch), word in product(stretches.items(), words(3)):
        values[f"{name}_{word}"] = stretch.count(word) / sqrt(len(stretch) or 1)

    for gap, word in product(range(1, 8), words(2)):
        pairs = [a + b for a, b in zip(window, window[gap + 1 :], strict=False)]
        values[f"gaps_{word[0]}{'N' * gap}{word[1]}"] = pairs.count(word) / sqrt(len(pairs) or 1)
    return values


@pytest.mark.parametrize("length", [1, 3, 7, 23, 41, 43])
def test_motif_features_equal_their_definitions(length):
    windows = np.random.default_rng(length).choice(5, (15, length), p=[0.24] * 4 + [0.04]).astype(np.uint8)
    names = feature_names(ENCODERS, length)
    for window, row in zip(windows, encode(windows, ENCODERS), strict=True):
        assert dict(zip(names, row.tolist(), strict=True)) == pytest.approx(
            {name: float(value) for name, value in literal(decode(window)).items()}, abs=1e-6
        )
