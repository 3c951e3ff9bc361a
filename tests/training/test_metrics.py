import tracemalloc

import numpy as np
import pytest
from sklearn import metrics as reference

from dihydro.training.evaluation.metrics import (
    METRICS,
    bootstrap,
    calibration,
    from_counts,
    interval,
    measure,
)


def scikit_learn(labels, scores):
    calls = scores >= 0.5
    return {
        "sn": reference.recall_score(labels, calls),
        "sp": reference.recall_score(labels, calls, pos_label=0),
        "acc": reference.accuracy_score(labels, calls),
        "mcc": reference.matthews_corrcoef(labels, calls),
        "auc": reference.roc_auc_score(labels, scores),
        "auprc": reference.average_precision_score(labels, scores),
        "precision": reference.precision_score(labels, calls),
        "f1": reference.f1_score(labels, calls),
    }


def sample(seed, size=200, decimals=1):
    random = np.random.default_rng(seed)
    labels = (random.random(size) < 0.3).astype(np.int8)
    return labels, (0.25 * labels + 0.75 * random.random(size)).round(decimals)


@pytest.mark.parametrize("seed", range(6))
def test_metrics_equal_scikit_learns_with_and_without_ties(seed):
    labels, scores = sample(seed, decimals=seed)
    found = measure(labels, scores)
    assert {name: found[name] for name in METRICS} == pytest.approx(scikit_learn(labels, scores), abs=1e-12)
    matrix = reference.confusion_matrix(labels, scores >= 0.5).ravel().tolist()
    assert [found[name] for name in ("tn", "fp", "fn", "tp")] == matrix


def test_the_formulas_give_the_papers_independent_test():
    found = from_counts(tp=33, fn=3, tn=72, fp=4)
    assert [f"{found[name]:.2%}" for name in ("sn", "sp", "acc", "precision")] == [
        "91.67%",
        "94.74%",
        "93.75%",
        "89.19%",
    ]
    assert [f"{found[name]:.2f}" for name in ("mcc", "f1")] == ["0.86", "0.90"]


def test_what_is_undefined_is_nan():
    one_class = measure(np.zeros(3, np.int8), np.array([0.1, 0.2, 0.9]))
    assert [name for name in METRICS if np.isnan(one_class[name])] == ["sn", "mcc", "auc", "auprc"]
    no_calls = measure(np.array([0, 1], np.int8), np.zeros(2))
    assert (no_calls["mcc"], no_calls["f1"], no_calls["auc"]) == (0, 0, 0.5)
    assert np.isnan(no_calls["precision"])


def test_a_resample_repeats_whole_groups():
    labels, scores = sample(0, 60)
    groups = np.arange(60) // 30
    resampled = bootstrap(labels, {"a": scores}, groups)["a"]
    possible = [scikit_learn(labels[rows], scores[rows]) for rows in (groups == 0, groups == 1, groups >= 0)]
    for name in METRICS:
        assert set(resampled[name].round(9)) == {round(each[name], 9) for each in possible}


def test_intervals_have_the_binomial_width_and_copies_do_not_narrow_them():
    labels, scores = sample(1, 400)
    accuracy = measure(labels, scores)["acc"]
    expected = 2 * 1.96 * np.sqrt(accuracy * (1 - accuracy) / 400)
    for copies in (1, 5):
        rows = np.repeat(np.arange(400), copies)
        low, high = interval(bootstrap(labels[rows], {"a": scores[rows]}, rows)["a"]["acc"])
        assert low < accuracy < high
        assert high - low == pytest.approx(expected, rel=0.1)


def test_resamples_are_paired_and_one_group_gives_no_interval():
    labels, scores = sample(2)
    resampled = bootstrap(labels, {"a": scores, "b": scores**2}, np.arange(200))
    assert interval(resampled["a"]["auc"] - resampled["b"]["auc"]) == (0, 0)
    assert np.isnan(interval(bootstrap(labels, {"a": scores}, np.zeros(200))["a"]["acc"])).all()


def test_calibration_joins_sparse_tenths():
    scores = np.repeat([0.05, 0.45, 0.85, 1.0], [30, 10, 10, 20])
    labels = np.repeat([0, 1, 0, 1], [27, 3, 10, 30]).astype(np.int8)
    means, shares, sizes = calibration(labels, scores)
    assert (means.round(9).tolist(), shares.tolist(), sizes.tolist()) == (
        [0.05, 0.65, 1],
        [0.1, 0.5, 1],
        [30, 20, 20],
    )


def test_a_bootstrap_keeps_no_resample_in_memory():
    labels, scores = sample(3, 20_000)
    tracemalloc.start()
    bootstrap(labels, {"a": scores}, np.arange(20_000) // 20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # all resamples together are 160 MB
