"""A user's scikit-learn estimator or pipeline as a learner. It is given each site's window as a string."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from dihydro.errors import TrainingError
from dihydro.features.sums import Doubles
from dihydro.features.transformer import WindowEncoder
from dihydro.features.windows import check_window, cut_windows
from dihydro.sequences import Indices, decode
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.evaluation.entrants import NamedEstimator
from dihydro.training.fitting.chain import fit_classifier
from dihydro.training.fitting.window_learner import one_thread
from dihydro.training.recipes.estimators import Estimator

MOLECULE_WINDOW = 41  # cut from whole molecules: the longest that a published method sees


class EstimatorLearner:
    def __init__(self, entrant: NamedEstimator, data: Dataset) -> None:
        self.estimator, self.labels = entrant.estimator, data.labels
        window = (data.window or MOLECULE_WINDOW) if entrant.window is None else entrant.window
        self.windows = cut_windows(data.batch, data.sites, check_window(window))

    def fit(self, rows: Indices, seed: int, records: Indices | None = None) -> Estimator:
        estimator = clone(self.estimator)
        settings = estimator.get_params()
        unseeded = [
            key for key in settings if key.split("__")[-1] == "random_state" and settings[key] is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, seed))
        try:
            with one_thread():
                return fit_classifier("it", estimator, self._sequences(rows), self.labels[rows])
        except TrainingError as error:
            if any(isinstance(step, WindowEncoder) for step in settings.values()):
                raise
            raise TrainingError(
                f"{str(error).rstrip('.:')}. It is given a list of {self.windows.shape[1]}-base sequences; "
                "if it needs numbers, put it in a pipeline after a WindowEncoder"
            ) from error.__cause__

    def score(
        self, model: Estimator, rows: Indices, lineage_given: bool = False, together: bool = False
    ) -> Doubles:
        with one_thread():
            scores = _probabilities(model, self._sequences(rows)) if len(rows) else np.empty(0)
        if scores.shape != rows.shape or not ((scores >= 0) & (scores <= 1)).all():
            raise TrainingError("it did not give one probability, from 0 to 1, for each site")
        return scores

    def _sequences(self, rows: Indices) -> list[str]:
        letters, length = decode(self.windows[rows].ravel()), self.windows.shape[1]
        return [letters[start : start + length] for start in range(0, len(letters), length)]


def _probabilities(model: Estimator, sequences: list[str]) -> Doubles:
    if hasattr(model, "predict_proba"):
        return _of_d(model.predict_proba(sequences))
    if hasattr(model, "decision_function"):
        # A margin of 0 becomes 0.5, so the calls are the model's own. A sigmoid would tie all large margins.
        margins = _of_d(model.decision_function(sequences))
        return 0.5 + np.arctan(margins) / np.pi
    if hasattr(model, "predict"):
        return _of_d(model.predict(sequences)).clip(0, 1)
    raise TrainingError("it predicts nothing; end the pipeline with a classifier")


def _of_d(output: ArrayLike) -> Doubles:
    """Take D's column, if the output has one for each class."""
    values = np.asarray(output, np.float64)
    return values[:, -1] if values.ndim == 2 else values
