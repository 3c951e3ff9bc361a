"""What every classifier promises once it is exported."""

from functools import cache

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from dihydro.errors import InputError, TrainingError, UsageError
from dihydro.models.classifiers import Classifier
from dihydro.models.file import model_bytes, parse_model
from dihydro.training.fitting.export import export
from dihydro.training.recipes.classifiers import CLASSIFIERS, make_classifier

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

SETTINGS = {
    "xgboost": [
        {"n_estimators": 1000, "learning_rate": 0.01, "max_depth": 3},
        {"tree_method": "exact", "gamma": 3, "n_estimators": 20},  # prunes nodes
        {
            "grow_policy": "lossguide",
            "max_depth": 0,
            "max_leaves": 20,
            "scale_pos_weight": 4,
            "base_score": 0.1,
        },
        {"num_parallel_tree": 3, "subsample": 0.6, "n_estimators": 5},
        {"min_child_weight": 1e6, "n_estimators": 2},  # no splits at all
    ],
    "random-forest": [{"n_estimators": 9, "class_weight": "balanced", "ccp_alpha": 0.003}],
    "extra-trees": [{"n_estimators": 9, "max_leaf_nodes": 30}],
    "svm": [
        {"kernel": "linear", "C": 0.1, "probability": True},
        {"kernel": "poly", "degree": 2, "coef0": 1},
        {"kernel": "sigmoid", "gamma": "auto"},
        {"gamma": 0.5, "C": 8, "class_weight": "balanced"},
    ],
    "logistic": [{"fit_intercept": False, "solver": "liblinear", "C": 0.1}],
    "naive-bayes": [{"priors": [0.9, 0.1], "var_smoothing": 0.01}],
    "knn": [{"n_neighbors": 3, "weights": "distance"}, {"p": 1, "algorithm": "brute"}, {"n_neighbors": 300}],
    "mlp": [
        {"hidden_layer_sizes": [7, 5], "activation": activation, "max_iter": 30}
        for activation in ("tanh", "logistic", "identity")
    ],
}
CASES = [(name, index) for name in CLASSIFIERS for index in range(len(SETTINGS.get(name, [])) + 1)]


def table(rows, seed):
    """Continuous, whole-number and constant columns, and labels that depend on them with noise."""
    rng = np.random.default_rng(seed)
    features = np.c_[rng.normal(size=(rows, 5)), rng.integers(3, size=(rows, 5)), np.ones(rows)]
    signal = features[:, 0] * features[:, 1] + features[:, 5] + rng.normal(size=rows)
    return features.astype(np.float32), (signal > 1.5).astype(np.int8)


TRAIN, LABELS = table(300, 0)
ROWS = np.vstack([TRAIN, table(700, 1)[0]])


@cache
def fit(name, index=0):
    return make_classifier(name, [{}, *SETTINGS.get(name, [])][index], seed=1).fit(TRAIN, LABELS)


def saved(classifier):
    return model_bytes("test", classifier.arrays(), {})


@pytest.mark.parametrize(("name", "index"), CASES)
class TestContract:
    def test_a_saved_export_gives_the_librarys_probabilities(self, name, index):
        fitted = fit(name, index)
        loaded = Classifier.from_arrays(parse_model(saved(export(fitted)))[1])
        np.testing.assert_allclose(loaded.probabilities(ROWS), fitted.predict_proba(ROWS)[:, 1], 0, 1e-6)

    def test_a_score_has_the_same_bits_in_any_batch(self, name, index):
        classifier = export(fit(name, index))
        together = classifier.probabilities(ROWS)
        order = np.random.default_rng(0).permutation(len(ROWS))
        for rows in np.split(order, [0, 1, 2, 5, 38, 301]):
            assert classifier.probabilities(ROWS[rows]).tobytes() == together[rows].tobytes()


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_same_seed_gives_the_same_bytes(name):
    assert saved(export(clone(fit(name)).fit(TRAIN, LABELS))) == saved(export(fit(name)))


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_rows_of_the_wrong_width_are_refused(name):
    with pytest.raises(InputError, match="rows of 11 features"):
        export(fit(name)).probabilities(ROWS[:, :10])


def library_thresholds(name):
    if name == "xgboost":
        nodes = fit(name).get_booster().trees_to_dataframe().query("Feature != 'Leaf'")
        return nodes["Feature"].str[1:].astype(int).to_numpy(), nodes["Split"].to_numpy()
    trees = [estimator.tree_ for estimator in fit(name).estimators_[:10]]
    features, thresholds = np.hstack([[tree.feature, tree.threshold] for tree in trees])
    return features[features >= 0].astype(int), thresholds[features >= 0]


@pytest.mark.parametrize("name", ["xgboost", "random-forest", "extra-trees"])
@pytest.mark.parametrize("towards", [-np.inf, None, np.inf])
def test_a_value_at_or_beside_a_threshold_goes_the_librarys_way(name, towards):
    features, thresholds = library_thresholds(name)
    values = thresholds.astype(np.float32)
    rows = np.resize(ROWS, (len(features), ROWS.shape[1]))
    rows[np.arange(len(rows)), features] = np.nextafter(values, np.float32(towards)) if towards else values
    expected, classifier = fit(name).predict_proba(rows)[:, 1], export(fit(name))
    np.testing.assert_allclose(classifier.probabilities(rows), expected, 0, 1e-6)
    np.testing.assert_allclose(classifier.probabilities(rows[:100]), expected[:100], 0, 1e-6)


def test_trees_with_more_leaves_than_a_byte_numbers():
    features, labels = table(3000, 2)
    fitted = make_classifier("extra-trees", {"n_estimators": 3}).fit(features, labels)
    assert fitted.estimators_[0].get_n_leaves() > 256
    np.testing.assert_allclose(export(fitted).probabilities(ROWS), fitted.predict_proba(ROWS)[:, 1], 0, 1e-6)


@pytest.mark.parametrize("settings", [{}, {"weights": "distance"}, {"metric": "manhattan"}])
def test_neighbours_equal_plain_scikit_learn_where_no_distances_tie(settings):
    plain = KNeighborsClassifier(**settings).fit(TRAIN.astype(float), LABELS)
    ours = export(make_classifier("knn", settings).fit(TRAIN, LABELS))
    np.testing.assert_allclose(ours.probabilities(ROWS[300:]), plain.predict_proba(ROWS[300:])[:, 1], 0, 1e-6)


@pytest.mark.parametrize("gamma", ["scale", "auto", 0.5])
def test_an_svms_probabilities_equal_scikit_learns_calibration(gamma):
    folds = StratifiedKFold(5, shuffle=True, random_state=1)
    plain = CalibratedClassifierCV(SVC(gamma=gamma), cv=folds, ensemble=False).fit(TRAIN, LABELS)
    ours = export(make_classifier("svm", {"gamma": gamma}, seed=1).fit(TRAIN, LABELS))
    np.testing.assert_allclose(ours.probabilities(ROWS), plain.predict_proba(ROWS)[:, 1], 0, 1e-5)


def test_the_earlier_of_equally_near_rows_wins():
    fitted = make_classifier("knn", {"n_neighbors": 2}).fit([[1], [-1], [1], [-1]], [1, 1, 0, 0])
    assert export(fitted).probabilities([[0]]) == 1
    steps = TRAIN[:, 5:]  # hundreds of ties
    nearest = np.square(steps[:, None] - steps).sum(axis=2).argsort(kind="stable")[:, :5]
    fitted = make_classifier("knn").fit(steps, LABELS)
    assert export(fitted).probabilities(steps) == pytest.approx(LABELS[nearest].mean(axis=1))


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("forest", {}, "unknown classifier 'forest'.*random-forest"),
        ("xgboost", {"n_estimator": 5}, "did you mean 'n_estimators'"),
        ("xgboost", {"booster": "dart"}, "booster = 'dart' cannot be saved.*gbtree"),
        ("xgboost", {"booster": "gblinear"}, "cannot be saved"),
        ("xgboost", {"objective": "binary:hinge"}, "cannot be saved"),
        ("xgboost", {"missing": 0}, "missing = 0 cannot be saved"),
        ("xgboost", {"early_stopping_rounds": 3}, "leave it out"),
        ("svm", {"kernel": "precomputed"}, "cannot be saved"),
        ("knn", {"metric": "cosine"}, "cannot be saved"),
        ("knn", {"p": 3}, "use 1 or 2"),
    ],
)
def test_a_setting_that_cannot_be_honoured_is_refused_before_fitting(name, settings, message):
    with pytest.raises(UsageError, match=message):
        make_classifier(name, settings)


def test_export_refuses_what_it_would_get_wrong():
    with pytest.raises(UsageError, match="cannot be saved"):
        export(make_classifier("xgboost").set_params(booster="dart", n_estimators=2).fit(TRAIN, LABELS))
    with pytest.raises(UsageError, match="cannot save a DecisionTreeClassifier"):
        export(DecisionTreeClassifier().fit(TRAIN, LABELS))
    with pytest.raises(TrainingError, match="both labels"):
        export(make_classifier("random-forest", {"n_estimators": 2}).fit(TRAIN, LABELS * 0))
    with pytest.raises(TrainingError, match="variance is not positive"):
        export(make_classifier("naive-bayes").fit(TRAIN * 0, LABELS))


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_export_needs_a_fit(name):
    with pytest.raises(TrainingError, match="must be fitted"):
        export(make_classifier(name))
