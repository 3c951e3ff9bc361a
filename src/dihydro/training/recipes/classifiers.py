"""The classifiers that a recipe can name: how each is made, and how it is exported to plain arrays.

A new one needs only this file, as long as it exports to a form in `dihydro.models.classifiers`.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from xgboost import XGBClassifier

from dihydro.errors import ModelError, TrainingError, UsageError
from dihydro.features.encoders import blocks
from dihydro.models import classifiers as plain
from dihydro.models.classifiers import Classifier

Estimator = Any  # scikit-learn has no type for "a classifier"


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
        self.points_, self.labels_ = np.asarray(X, np.float64), np.asarray(y)
        super().fit(self.points_, y)
        self._fit_method = "kneighbors"  # the brute-force shortcut would bypass the method below
        return self

    def kneighbors(self, X: ArrayLike, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        rows, metric = np.asarray(X, np.float64), self.effective_metric_.replace("manhattan", "cityblock")
        distances, nearest = [], []
        for part in blocks(len(rows), len(self.points_)):
            every = cdist(rows[part], self.points_, metric)
            nearest.append(
                every.astype(np.float32).argsort(kind="stable")[:, : n_neighbors or self.n_neighbors]
            )
            distances.append(np.take_along_axis(every, nearest[-1], axis=1))
        return (np.vstack(distances), np.vstack(nearest)) if return_distance else np.vstack(nearest)


def _join_trees(trees: Sequence[Sequence[NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    """One table of nodes from each tree's feature, threshold, left, right and value. A leaf's left is -1."""
    feature, threshold, left, right, value = (np.concatenate(column) for column in zip(*trees, strict=True))
    sizes = [len(tree[0]) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    split = left >= 0
    left, right = (child + np.repeat(roots, sizes) for child in (left, right))
    kept = np.sort(np.concatenate([roots, left[split], right[split]]))  # XGBoost keeps nodes that it pruned
    index = np.zeros(len(split), np.int32)
    index[kept] = np.arange(len(kept))
    nodes = {
        "feature": np.where(split, feature, -1).astype(np.int32),
        "threshold": np.where(split, threshold, np.float32(0)),
        "left": np.where(split, index[left], np.int32(-1)),
        "right": np.where(split, index[right], np.int32(-1)),
        "value": np.where(split, 0, value),
    }
    return {"roots": index[roots], **{name: column[kept] for name, column in nodes.items()}}


def _export_xgboost(fitted: XGBClassifier) -> Classifier:
    learner = json.loads(fitted.get_booster().save_raw("json"))["learner"]
    trees = []
    for tree in learner["gradient_booster"]["model"]["trees"]:
        if any(tree["split_type"]):
            raise UsageError("xgboost trees with categorical splits cannot be saved in a model file")
        numbers = np.array(tree["split_conditions"], np.float32)  # a split's threshold, or a leaf's value
        below = np.nextafter(numbers, np.float32(-np.inf))  # XGBoost sends a tie right, and we send it left
        feature, left, right = (
            np.array(tree[key]) for key in ("split_indices", "left_children", "right_children")
        )
        trees.append((feature, below, left, right, numbers))
    if not trees:
        raise TrainingError("xgboost fitted no trees: set n_estimators to 1 or more")
    prior = np.float32(learner["learner_model_param"]["base_score"].strip("[]"))
    bias = -np.log(np.float32(1) / prior - np.float32(1))
    return plain.BoostedTrees.of(width=fitted.n_features_in_, bias=bias, **_join_trees(trees))


def _export_forest(fitted: Estimator) -> Classifier:
    trees = []
    for tree in (estimator.tree_ for estimator in fitted.estimators_):
        # Features are float32, so a threshold rounded down to float32 divides them in the same way.
        nearest = tree.threshold.astype(np.float32)
        threshold = np.where(nearest > tree.threshold, np.nextafter(nearest, np.float32(-np.inf)), nearest)
        trees.append((tree.feature, threshold, tree.children_left, tree.children_right, tree.value[:, 0, 1]))
    nodes = _join_trees(trees)
    nodes["value"] = nodes["value"].clip(0, 1)  # weighted shares can round past either end
    return plain.Forest.of(width=fitted.n_features_in_, **nodes)


def _export_svm(fitted: CalibratedClassifierCV) -> Classifier:
    if len(fitted.calibrated_classifiers_) != 1 or fitted.method != "sigmoid":
        raise UsageError("only an SVM calibrated with method='sigmoid' and ensemble=False can be saved")
    calibrated = fitted.calibrated_classifiers_[0]
    svm, sigmoid = calibrated.estimator, calibrated.calibrators[0]
    return plain.SupportVectors.of(
        width=svm.n_features_in_,
        kernel=svm.kernel,
        vectors=svm.support_vectors_,
        weights=svm.dual_coef_[0],
        bias=svm.intercept_[0],
        gamma=float(svm._gamma),  # the only place where "scale" and "auto" appear as numbers
        coef0=float(svm.coef0),
        degree=svm.degree,
        slope=-float(sigmoid.a_),
        offset=-float(sigmoid.b_),
    )


def _network(activation: str, weights: Sequence[NDArray[Any]], biases: Sequence[NDArray[Any]]) -> Classifier:
    arrays = {
        f"{name}{layer}": np.array(array, np.float64, order="C")
        for name, layers in (("weights", weights), ("bias", biases))
        for layer, array in enumerate(layers)
    }
    return plain.Network.of(width=weights[0].shape[1], activation=activation, layers=len(weights), **arrays)


def _export_logistic(fitted: Logistic) -> Classifier:
    return _network("identity", [fitted.coef_], [np.ravel(fitted.intercept_)])


def _export_perceptron(fitted: Perceptron) -> Classifier:
    return _network(fitted.activation, [weights.T for weights in fitted.coefs_], fitted.intercepts_)


def _export_naive_bayes(fitted: NaiveBayes) -> Classifier:
    return plain.NaiveBayes.of(
        width=fitted.n_features_in_, means=fitted.theta_, variances=fitted.var_, priors=fitted.class_prior_
    )


def _export_neighbours(fitted: NearestNeighbours) -> Classifier:
    return plain.Neighbours.of(
        width=fitted.n_features_in_,
        points=fitted.points_,
        labels=fitted.labels_.astype(np.uint8),
        k=fitted.n_neighbors,
        metric=fitted.effective_metric_,
        weighting=fitted.weights,
    )


def _calibrate(svm: SVC, seed: int) -> CalibratedClassifierCV:
    """Platt scaling, as scikit-learn advises now that `SVC(probability=True)` is deprecated."""
    return CalibratedClassifierCV(svm, cv=StratifiedKFold(5, shuffle=True, random_state=seed), ensemble=False)


class Family(NamedTuple):
    """An estimator class, its export, and the settings that the export can honour `only` at some values."""

    estimator: type
    export: Callable[[Estimator], Classifier]
    defaults: Mapping[str, Any] = {}
    only: Mapping[str, Sequence[Any]] = {}
    wrap: Callable[[Estimator, int], Estimator] | None = None


CLASSIFIERS = {
    "xgboost": Family(
        XGBClassifier,
        _export_xgboost,
        {"n_jobs": 1},  # folds run in parallel instead
        {
            "booster": ("gbtree", None),
            "objective": ("binary:logistic",),
            "missing": (np.nan,),
            "early_stopping_rounds": (None,),
            "feature_types": (None,),
            "multi_strategy": ("one_output_per_tree", None),
        },
    ),
    "random-forest": Family(RandomForestClassifier, _export_forest),
    "extra-trees": Family(ExtraTreesClassifier, _export_forest),
    "svm": Family(SVC, _export_svm, only={"kernel": plain.SVM_KERNELS}, wrap=_calibrate),
    "logistic": Family(Logistic, _export_logistic, {"max_iter": 1000}),
    "naive-bayes": Family(NaiveBayes, _export_naive_bayes),
    "knn": Family(
        NearestNeighbours,
        _export_neighbours,
        only={
            "metric": ("minkowski", *plain.METRICS),
            "p": (1, 2),
            "metric_params": (None,),
            "weights": plain.WEIGHTINGS,
        },
    ),
    "mlp": Family(Perceptron, _export_perceptron),
}


def make_classifier(name: str, settings: Mapping[str, Any] | None = None, seed: int = 0) -> Estimator:
    """An unfitted estimator. `settings` are the library's own; one that cannot be saved is refused now."""
    if name not in CLASSIFIERS:
        raise UsageError(f"unknown classifier {name!r}: choose from {', '.join(CLASSIFIERS)}")
    family, settings = CLASSIFIERS[name], dict(settings or {})
    if family.wrap:
        settings.pop("probability", None)  # it always has probabilities
    estimator = family.estimator()
    known = estimator.get_params()
    for key in settings:
        if key not in known:
            hint = "".join(f": did you mean {close!r}?" for close in get_close_matches(key, known, 1))
            raise UsageError(f"{name} has no setting {key!r}{hint}")
    seeded = {"random_state": seed} if "random_state" in known else {}
    estimator.set_params(**{**family.defaults, **seeded, **settings})
    _check_settings(name, estimator)
    return family.wrap(estimator, seed) if family.wrap else estimator


def export(fitted: Estimator) -> Classifier:
    """Plain arrays that give the same probabilities as an estimator from `make_classifier`."""
    inner = fitted.estimator if isinstance(fitted, CalibratedClassifierCV) else fitted
    for name, family in CLASSIFIERS.items():
        if type(inner) is family.estimator and bool(family.wrap) == (inner is not fitted):
            _check_settings(name, inner)
            if not np.array_equal(getattr(fitted, "classes_", ()), [0, 1]):
                raise TrainingError(f"{name} must be fitted to both labels, 0 and 1, before it is saved")
            try:
                return family.export(fitted)
            except ModelError as error:
                raise TrainingError(
                    f"{name} could not be fitted to these data with these settings: {error}"
                ) from None
    raise UsageError(f"cannot save a {type(fitted).__name__}: make the estimator with make_classifier")


def _check_settings(name: str, estimator: Estimator) -> None:
    for key, allowed in CLASSIFIERS[name].only.items():
        value = getattr(estimator, key)
        if value not in allowed and repr(value) not in map(repr, allowed):  # NaN is not equal to itself
            choices = " or ".join(repr(choice) for choice in allowed if isinstance(choice, str | int))
            remedy = f"use {choices}" if choices else "leave it out"
            raise UsageError(f"{name} with {key} = {value!r} cannot be saved in a model file: {remedy}")
    if hasattr(estimator, "_parameter_constraints"):
        try:
            estimator._validate_params()
        except ValueError as error:
            raise UsageError(f"{name}: {error}") from None
