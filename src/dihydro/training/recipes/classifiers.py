"""The classifiers that a recipe can name. A new one needs a line here and one in `fitting/export.py`."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.svm import SVC
from xgboost import XGBClassifier

from dihydro.errors import UsageError
from dihydro.models import classifiers as plain
from dihydro.training.choices import check_choice
from dihydro.training.recipes.estimators import (
    CalibratedSvm,
    Estimator,
    Logistic,
    NaiveBayes,
    NearestNeighbours,
    Perceptron,
)


class Choice(NamedTuple):
    """An estimator class, and the settings that a model file can honour `only` at some values."""

    estimator: type
    defaults: Mapping[str, Any] = {}
    only: Mapping[str, Sequence[Any]] = {}
    calibrator: type | None = None  # wraps an estimator that has no probabilities of its own

    @property
    def fitted_type(self) -> type:
        return self.calibrator or self.estimator


CLASSIFIERS = {
    "xgboost": Choice(
        XGBClassifier,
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
    "random-forest": Choice(RandomForestClassifier),
    "extra-trees": Choice(ExtraTreesClassifier),
    "svm": Choice(SVC, only={"kernel": plain.SVM_KERNELS}, calibrator=CalibratedSvm),
    "logistic": Choice(Logistic, {"max_iter": 1000}),
    "naive-bayes": Choice(NaiveBayes),
    "knn": Choice(
        NearestNeighbours,
        only={
            "metric": ("minkowski", *plain.METRICS),
            "p": (1, 2),
            "metric_params": (None,),
            "weights": plain.WEIGHTINGS,
        },
    ),
    "mlp": Choice(Perceptron),
}


def make_classifier(
    name: str, settings: Mapping[str, Any] | None = None, seed: int = 0, calibrated: bool = True
) -> Estimator:
    """An unfitted estimator. `settings` are the library's own; one that cannot be saved is refused now.

    Unless `calibrated`, an SVM only ranks sites, which spares five more fits.
    """
    check_choice("classifier", name, CLASSIFIERS)
    choice, settings = CLASSIFIERS[name], dict(settings or {})
    if choice.calibrator:
        settings.pop("probability", None)  # it always has probabilities
    estimator = choice.estimator()
    known = estimator.get_params()
    for key in settings:
        if key not in known:
            hint = "".join(f": did you mean {close!r}?" for close in get_close_matches(key, known, 1))
            raise UsageError(f"{name} has no setting {key!r}{hint}")
    seeded = {"random_state": seed} if "random_state" in known else {}
    estimator.set_params(**{**choice.defaults, **seeded, **settings})
    check_settings(name, estimator)
    return choice.calibrator(estimator, seed) if choice.calibrator and calibrated else estimator


def check_settings(name: str, estimator: Estimator) -> None:
    for key, allowed in CLASSIFIERS[name].only.items():
        value = getattr(estimator, key)
        if value not in allowed and repr(value) not in map(repr, allowed):  # NaN is not equal to itself
            choices = " or ".join(repr(choice) for choice in allowed if isinstance(choice, str | int))
            remedy = f"use {choices}" if choices else "leave it out"
            raise UsageError(f"{name} with {key} = {value!r} cannot be saved in a model file: {remedy}")
