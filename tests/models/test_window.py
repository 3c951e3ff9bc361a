from functools import cache

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from dihydro.errors import ModelError
from dihydro.features.encoders import ENCODERS, encode
from dihydro.features.windows import cut_windows
from dihydro.kernels import map_in_order
from dihydro.models.arrays import as_text
from dihydro.models.classifiers import Network
from dihydro.models.window import Member, WindowModel, standardise
from dihydro.sequences import Batch, G
from dihydro.training.fitting.export import export
from dihydro.training.recipes.classifiers import CLASSIFIERS, make_classifier

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

RNG = np.random.default_rng(0)
RECORDS = ["".join(RNG.choice(list("ACGUUUN"), size)) for size in (700, 1, 0, 12, 20000)]
BATCH = Batch.of(RECORDS)
SITES = BATCH.uridines()
NAMES = ["irnad-xgboost", "dhu-pred"]
FEATURES = encode(cut_windows(BATCH, SITES, 11), NAMES)
COLUMNS = RNG.permutation(FEATURES.shape[1])[:90]


@cache
def fit(name):
    """A model, and the probabilities that the libraries give for the same steps."""
    scaler = StandardScaler().fit(FEATURES[:200, COLUMNS])
    scaled = standardise(FEATURES[:, COLUMNS], scaler.mean_, scaler.scale_)
    fitted = make_classifier(name).fit(scaled[:200], (BATCH.bases[SITES[:200] + 1] == G).astype(int))
    member = Member(NAMES, COLUMNS, scaler.mean_, scaler.scale_, export(fitted))
    return WindowModel(11, [member]), fitted.predict_proba(scaled)[:, 1]


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_sequence_to_score_equals_the_library_by_every_route(name):
    model, expected = fit(name)
    scores = model.score(BATCH, SITES)
    np.testing.assert_allclose(scores, expected, 0, 1e-6)
    assert np.array_equal(model.score_features([FEATURES]), scores)
    assert np.array_equal(WindowModel.from_arrays(model.arrays(), {}).score(BATCH, SITES), scores)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_score_does_not_depend_on_other_records_or_on_threads(name):
    model = fit(name)[0]
    batches = [Batch.of([record]) for record in RECORDS]
    apart = map_in_order(lambda batch: model.score(batch, batch.uridines()), batches, 2)
    assert np.concatenate(list(apart)).tobytes() == model.score(BATCH, SITES).tobytes()


def test_standardising_matches_scikit_learn():
    scaler = StandardScaler().fit(FEATURES)
    ours = standardise(FEATURES, scaler.mean_, scaler.scale_)
    np.testing.assert_allclose(ours, scaler.transform(FEATURES), 1e-5, 1e-5)


def constant(probability, encoders=("nac",), column=0):
    odds = np.log(probability / (1 - probability))
    classifier = Network.of(width=1, activation="identity", layers=1, weights0=[[0.0]], bias0=[odds])
    return Member(encoders, np.array([column]), None, None, classifier)


@pytest.mark.parametrize(("combine", "expected"), [("mean", 0.4), ("vote", 0.55)])
def test_members_combine(combine, expected):
    model = WindowModel(5, [constant(0.6), constant(0.05), constant(0.55)], combine)
    assert model.score(BATCH, SITES[:1]) == pytest.approx([expected])


def test_an_encoder_whose_features_are_not_used_never_runs(monkeypatch):
    monkeypatch.setitem(ENCODERS, "structure", ENCODERS["structure"]._replace(fill=None))
    model = WindowModel(5, [constant(0.6, ["structure", "nac"], column=33)])
    assert model.feature_names() == [["nac_C"]]
    assert model.score(BATCH, SITES[:1]) == pytest.approx([0.6])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"window": np.array(10)}, "odd number"),
        ({"window": np.array(10**9 + 1)}, "odd number"),
        ({"window": np.array(11.0)}, "holds float64"),
        ({"window": np.array(1)}, "column that does not exist"),
        ({"members": np.array(0)}, "1 to 100 members"),
        ({"members": np.array(10**12)}, "members"),
        ({"members": np.array(2)}, "no array"),
        ({"combine": as_text("max")}, "'max' is unknown to this release"),
        ({"member0.encoders": as_text("future")}, "newer dihydro: unknown encoder"),
        ({"member0.classifier.kind": as_text("future")}, "upgrade dihydro"),
        ({"member0.columns": -COLUMNS}, "column that does not exist"),
        ({"member0.columns": COLUMNS * 0}, "column twice"),
        ({"member0.columns": COLUMNS[:5]}, "differ in width"),
        ({"member0.scale": np.zeros(90, np.float32)}, "scale is not positive"),
    ],
)
def test_inconsistent_arrays_are_refused(change, message):
    with pytest.raises(ModelError, match=message):
        WindowModel.from_arrays(fit("logistic")[0].arrays() | change, {})
