"""The encoders as a scikit-learn transformer."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from dihydro import sequences
from dihydro.errors import InputError
from dihydro.features.encoders import Names, encode, expand, feature_names
from dihydro.features.windows import Features, check_window

_SYMBOLS = frozenset("ACGUTNRYSWKMBDHVacgutnryswkmbdhv")


class WindowEncoder(TransformerMixin, BaseEstimator):
    """Turn sequences of one odd length into named features.

    `encoders` is a name, "NAME,NAME" or a list of names. `X` is a list, a series or a one-column table of
    strings or Biopython sequences. A `window` shorter than the sequences keeps their middle bases; by default
    it is their length at `fit`. Nothing else is learned.
    """

    def __init__(self, encoders: Names = "irnad-xgboost", window: int | None = None) -> None:
        self.encoders = encoders
        self.window = window

    def fit(self, X: Any, y: Any = None) -> "WindowEncoder":
        self.encoders_ = expand(self.encoders)
        texts = _texts(X)
        usual = Counter(map(len, texts)).most_common(1)[0][0]
        if self.window is None and usual % 2 == 0:
            raise InputError(f"the sequences have {usual} bases, but a window needs a middle base")
        self.window_ = check_window(usual if self.window is None else self.window)
        self._windows(texts)
        return self

    def transform(self, X: Any) -> Features:
        check_is_fitted(self)
        return encode(self._windows(_texts(X)), self.encoders_)

    def fit_transform(self, X: Any, y: Any = None) -> Features:
        texts = _texts(X)  # a generator can be read only once
        # Not through `transform`: under `set_output` it would make a frame without the index of X.
        return encode(self.fit(texts)._windows(texts), self.encoders_)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(feature_names(self.encoders_, self.window_), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _windows(self, texts: list[str]) -> sequences.Bases:
        middles = []
        for number, text in enumerate(texts, 1):
            spare = len(text) - self.window_
            if spare < 0 or spare % 2 or (spare and self.window is None):
                wanted = f"{self.window_}" + ("" if self.window is None else " or a larger odd number")
                raise InputError(f"sequence {number} has {len(text)} bases, not {wanted}")
            if not _SYMBOLS.issuperset(text):
                symbol = next(symbol for symbol in text if symbol not in _SYMBOLS)
                raise InputError(
                    f"sequence {number} holds {symbol!r}, which is no base: write N for an unknown one"
                )
            middles.append(text[spare // 2 : spare // 2 + self.window_])
        return sequences.encode("".join(middles)).reshape(len(texts), self.window_)


def _texts(X: Any) -> list[str]:
    if isinstance(X, str | bytes | Mapping) or not hasattr(X, "__iter__"):
        raise InputError(f"X must be a list of sequences, not a {type(X).__name__}")
    if len(getattr(X, "shape", ())) == 2:
        if X.shape[1] != 1:
            raise InputError(f"X has {X.shape[1]} columns: pass only the one that holds the sequences")
        X = np.asarray(X)[:, 0]
    texts = []
    for number, item in enumerate(X, 1):
        item = item[0] if isinstance(item, list | tuple) and len(item) == 1 else getattr(item, "seq", item)
        if not isinstance(item, str) and not hasattr(item, "reverse_complement"):
            raise InputError(f"sequence {number} is a {type(item).__name__}, not a string")
        texts.append(str(item).strip())
    if not texts:
        raise InputError("X holds no sequences")
    return texts
