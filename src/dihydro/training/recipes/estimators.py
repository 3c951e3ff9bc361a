"""scikit-learn's classifiers, adapted where a model file could not otherwise give the same scores."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from dihydro.models.classifiers import Classifier, Neighbours

Estimator = Any  # scikit-learn has no type for "a classifier"

_PLATT_FOLDS = 5  # as in LIBSVM


class _DoublePrecision:
    """Fit and predict in float64. Given float32, these estimators' own rounding would exceed 1e-6."""

    def fit(self: Estimator, X: ArrayLike, y: ArrayLike, **options: Any) -> Estimator:
        return super().fit(np.asarray(X, np.float64), y, **options)  # type: ignore[misc]

    def predict_proba(self: Estimator, X: ArrayLike) -> NDArray[np.float64]:
        return super().predict_proba(np.asarray(X, np.float64))  # type: ignore[misc]


class Logistic(_DoublePrecision, LogisticRegression):
    pass


class NaiveBayes(_DoublePrecision, GaussianNB):
    pass


class Perceptron(_DoublePrecision, MLPClassifier):
    pass


class NearestNeighbours(KNeighborsClassifier):
    """Gives a tie in distance to the earlier row. scikit-learn leaves it to rounding and to its threads."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> "NearestNeighbours":
        self.points_, self.labels_ = np.asarray(X, np.float64), np.asarray(y, np.uint8)
        super().fit(self.points_, y)
        if self.n_neighbors > len(self.points_):
            raise ValueError(f"n_neighbors is {self.n_neighbors}, which is more than there are sites")
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        return _both_classes(self.as_plain().probabilities(X))

    def as_plain(self) -> Classifier:
        return Neighbours.of(
            width=self.n_features_in_,
            points=self.points_,
            labels=self.labels_,
            k=self.n_neighbors,
            metric=self.effective_metric_,
            weighting=self.weights,
        )


class CalibratedSvm(ClassifierMixin, BaseEstimator):
    """An SVM with Platt's probabilities: a sigmoid, fitted to margins from cross-validation.

    scikit-learn's `CalibratedClassifierCV` does the same, but keeps the sigmoid and gamma private.
    """

    def __init__(self, estimator: SVC, seed: int = 0) -> None:
        self.estimator = estimator
        self.seed = seed

    def fit(self, X: ArrayLike, y: ArrayLike) -> "CalibratedSvm":
        features, labels = np.asarray(X, np.float64), np.asarray(y)
        if np.bincount(labels, minlength=2).min() < _PLATT_FOLDS:
            raise ValueError(f"its probabilities need {_PLATT_FOLDS} sites of each class")
        self.svm_ = clone(self.estimator).set_params(gamma=self._gamma_for(features)).fit(features, labels)
        self.classes_ = self.svm_.classes_
        folds = StratifiedKFold(_PLATT_FOLDS, shuffle=True, random_state=self.seed)
        margins = cross_val_predict(self.estimator, features, labels, cv=folds, method="decision_function")
        self.slope_, self.offset_ = _sigmoid(margins, labels)
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        return _both_classes(expit(self.slope_ * self.svm_.decision_function(X) + self.offset_))

    def _gamma_for(self, features: NDArray[np.float64]) -> Any:
        """Gamma as a number, by the formulas that `SVC` documents."""
        width, variance = features.shape[1], features.var()
        named = {"scale": 1 / (width * variance) if variance else 1.0, "auto": 1 / width}
        return named.get(str(self.estimator.gamma), self.estimator.gamma)


def _sigmoid(margins: NDArray[np.float64], labels: NDArray[Any]) -> tuple[float, float]:
    """Slope and offset. Platt's targets stop short of 0 and 1, so separable classes give a finite slope."""
    non_d, d = np.bincount(labels)
    targets = np.where(labels == 1, (d + 1) / (d + 2), 1 / (non_d + 2))
    # Each site stands once as D and once as non-D, weighted by its target. So large a C is no penalty.
    twice, as_both = np.tile(margins, 2)[:, None], np.repeat([1, 0], len(labels))
    fitted = LogisticRegression(C=1e12, tol=1e-9).fit(twice, as_both, np.concatenate([targets, 1 - targets]))
    return fitted.coef_.item(), fitted.intercept_.item()


def _both_classes(d: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.column_stack([1 - d, d])
