"""A fitted classifier as the plain arrays of `dihydro.models.classifiers`, which need no library."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xgboost import XGBClassifier

from dihydro.errors import ModelError, TrainingError, UsageError
from dihydro.models import classifiers as plain
from dihydro.models.classifiers import Classifier
from dihydro.training.recipes.classifiers import CLASSIFIERS, check_settings
from dihydro.training.recipes.estimators import (
    CalibratedSvm,
    Estimator,
    Logistic,
    NaiveBayes,
    NearestNeighbours,
    Perceptron,
)


def export(fitted: Estimator) -> Classifier:
    """Plain arrays that give the same probabilities as an estimator from `make_classifier`."""
    name = next((name for name, kind in CLASSIFIERS.items() if type(fitted) is kind.fitted_type), None)
    if name is None:
        raise UsageError(f"cannot save a {type(fitted).__name__}: make the estimator with make_classifier")
    check_settings(name, fitted.estimator if CLASSIFIERS[name].calibrator else fitted)
    if not np.array_equal(getattr(fitted, "classes_", ()), [0, 1]):
        raise TrainingError(f"{name} must be fitted to both labels, 0 and 1, before it is saved")
    try:
        return _EXPORTS[name](fitted)
    except ModelError as error:
        raise TrainingError(
            f"{name} could not be fitted to these data with these settings: {error}"
        ) from None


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


def _export_svm(fitted: CalibratedSvm) -> Classifier:
    svm = fitted.svm_
    return plain.SupportVectors.of(
        width=svm.n_features_in_,
        kernel=svm.kernel,
        vectors=svm.support_vectors_,
        weights=svm.dual_coef_[0],
        bias=svm.intercept_[0],
        gamma=float(svm.gamma),
        coef0=float(svm.coef0),
        degree=svm.degree,
        slope=fitted.slope_,
        offset=fitted.offset_,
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


_EXPORTS: dict[str, Callable[[Estimator], Classifier]] = {
    "xgboost": _export_xgboost,
    "random-forest": _export_forest,
    "extra-trees": _export_forest,
    "svm": _export_svm,
    "logistic": _export_logistic,
    "naive-bayes": _export_naive_bayes,
    "knn": NearestNeighbours.as_plain,
    "mlp": _export_perceptron,
}
