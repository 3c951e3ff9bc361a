import numpy as np
import pytest
from xgboost import XGBClassifier

from dihydro.features.encoders import encode
from dihydro.training.fitting.gain import gains, ranking


def library_gains(features, labels):
    found = XGBClassifier(n_jobs=1).fit(features, labels).get_booster().get_score(importance_type="gain")
    return np.array([found.get(f"f{column}", 0) for column in range(features.shape[1])])


@pytest.mark.parametrize(("rows", "seed"), [(30, 0), (200, 1), (500, 2), (1500, 3)])
def test_gains_equal_xgboosts(rows, seed):
    random = np.random.default_rng(seed)
    windows = random.integers(0, 4, (rows, 23), dtype=np.uint8)
    labels = (random.random(rows) < np.where(windows[:, 12] == 2, 0.8, 0.15)).astype(np.int8)
    features = encode(windows, "irnad-xgboost")
    assert gains(features, labels) == pytest.approx(library_gains(features, labels), rel=1e-4)


def test_columns_with_more_values_than_bins_rank_as_in_xgboost():
    random = np.random.default_rng(0)
    features = random.normal(size=(2000, 12)).astype(np.float32)
    labels = (features[:, [7, 2, 9]] @ [4, 2, 1] + random.normal(size=2000) / 2 > 0).astype(np.int8)
    ours, theirs = gains(features, labels), library_gains(features, labels)
    assert ranking(ours)[:3].tolist() == ranking(theirs)[:3].tolist() == [7, 2, 9]
    assert ours[[7, 2, 9]] == pytest.approx(theirs[[7, 2, 9]], rel=0.25)


def test_constant_columns_have_no_gain_and_keep_their_order():
    found = gains(np.ones((20, 3), np.float32), np.array([0, 1] * 10, np.int8))
    assert found.tolist() == [0, 0, 0]
    assert ranking(found).tolist() == [0, 1, 2]
