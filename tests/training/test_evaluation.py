from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.stats import ttest_ind
from sklearn.metrics import matthews_corrcoef, roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from dihydro.errors import TrainingError, UsageError
from dihydro.features.transformer import WindowEncoder
from dihydro.studies.leaky import prepared_first
from dihydro.training.datasets import load_data
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.evaluation import evaluate
from dihydro.training.evaluation.exploration import enrichment, feature_view
from dihydro.training.evaluation.metrics import measure
from dihydro.training.evaluation.runner import evaluate_split
from dihydro.training.recipes import Recipe, load_recipe

BAYES = Recipe("bayes", encoders=["dnc"], classifier="naive-bayes")
LOGISTIC = Recipe("logistic", encoders=["ncp"], classifier="logistic")


def windows(count, seed=0):
    """Unrelated 23-nt windows. Most D sites have a G before them."""
    random = np.random.default_rng(seed)
    labels = (np.arange(count) % 3 == 0).astype(int)
    bases = random.choice(list("ACGU"), (count, 23))
    bases[:, 11] = "U"
    bases[(labels == 1) & (random.random(count) < 0.9), 10] = "G"
    species = [("Homo sapiens", "Mus musculus", "Zea mays", None)[row % 4] for row in range(count)]
    return Dataset.of_windows(["".join(row) for row in bases], labels, species=species)


def shuffled(data):
    return replace(data, labels=np.random.default_rng(0).permutation(data.labels))


@pytest.mark.parametrize("protocol", ["kfold", "family", "test"])
def test_shuffled_labels_score_no_better_than_chance(shared, protocol):
    data = shuffled(load_data("irnad-reconstruction"))
    test = shuffled(load_data("stack-dhupred")) if protocol == "test" else None
    (row,) = evaluate(data, "irnad-xgboost", protocol, test=test, threads=1).metrics.iter_rows(named=True)
    assert row["n"] >= 400
    assert abs(row["mcc"]) < 0.15


def test_shuffled_labels_score_no_better_than_chance_across_genera(shared):
    trnas = load_data("whole-trna").subset(np.arange(0, 544, 6))
    (row,) = evaluate(shuffled(trnas), "irnad-xgboost", "genus", threads=1).metrics.iter_rows(named=True)
    assert row["n"] >= 400
    assert abs(row["mcc"]) < 0.15


def test_resampling_before_the_split_makes_shuffled_labels_look_learnable(shared):
    data = shuffled(load_data("irnad-reconstruction"))
    assert measure(*prepared_first(data, load_recipe("irnad-xgboost"), folds=5, threads=1))["mcc"] > 0.5


@pytest.mark.parametrize("protocol", ["family", "kfold"])
def test_a_folds_scores_ignore_its_own_labels(protocol):
    recipe = replace(
        LOGISTIC, scale=True, selection="gain", top=5, resampler="smote", search={"C": [0.01, 1]}
    )
    first = evaluate(windows(90), recipe, protocol, folds=3, threads=1)
    data, tested = first.split.data, first.split.folds == 0
    flipped = replace(first.split, data=replace(data, labels=np.where(tested, 1 - data.labels, data.labels)))
    before, after = first.scores["logistic"], evaluate_split(flipped, [recipe], threads=1).scores["logistic"]
    assert np.array_equal(before[tested], after[tested])
    assert not np.allclose(before[~tested], after[~tested])


def test_the_jackknife_equals_scikit_learns():
    data = windows(120)
    pipeline = make_pipeline(WindowEncoder(["dnc"], window=23), GaussianNB())
    expected = cross_val_predict(
        pipeline, data.sequences, data.labels, cv=LeaveOneOut(), method="predict_proba"
    )
    steps = []
    result = evaluate(data, BAYES, "jackknife", threads=1, progress=lambda *step: steps.append(step))
    assert result.scores["bayes"] == pytest.approx(expected[:, 1], abs=1e-4)
    assert sum(done for done, _ in steps) == steps[0][1]


def test_the_tables_follow_from_the_predictions():
    result = evaluate(windows(120), [LOGISTIC, BAYES, BAYES], threads=1)
    assert result.metrics["recipe"].to_list() == ["logistic", "bayes"]
    assert result.by_species["n"].to_list() == [30] * 8
    assert result.by_lineage.is_empty()
    for row in pl.concat(
        [result.metrics, result.by_species.drop_nulls("species")], how="diagonal"
    ).to_dicts():
        sites = result.predictions.filter(**{key: row[key] for key in ("recipe", "species") if row[key]})
        assert row["mcc"] == pytest.approx(matthews_corrcoef(sites["label"], sites["call"] == "D"))
        assert row["auc"] == pytest.approx(roc_auc_score(sites["label"], sites["score"]))
        assert row["auc_low"] < row["auc"] <= row["auc_high"]
    (gap,) = result.differences.filter(metric="auc").to_dicts()
    assert gap["difference"] == pytest.approx(result.metrics["auc"][0] - result.metrics["auc"][1])
    assert gap["low"] < gap["difference"] < gap["high"]


def test_test_data_are_measured_apart_by_resemblance():
    training = windows(60)
    test = Dataset.concat([training.subset(np.arange(10)), windows(30, seed=1)])
    result = evaluate(training, LOGISTIC, test=test, threads=1)
    assert result.metrics.select("protocol", "n", "resembling").row(0) == ("test", 40, 0.25)
    assert result.by_resemblance.select("resembles_training", "n").rows() == [(0, 30), (1, 10)]


def test_the_lineage_is_used_only_when_given(shared):
    trnas = load_data("whole-trna")
    alone, given = (evaluate(trnas, "position-rule", lineage_given=flag, threads=1) for flag in (False, True))
    false_calls = [each.by_lineage.filter(lineage="archaea")["fp"].item() for each in (alone, given)]
    assert false_calls[0] > 20
    assert false_calls[1] == 0


def test_refusals():
    data = windows(30)
    with pytest.raises(UsageError, match="take the place of cross-validation"):
        evaluate(data, BAYES, "kfold", test=data)
    with pytest.raises(UsageError, match="two different recipes are named 'bayes'"):
        evaluate(data, [BAYES, replace(LOGISTIC, name="bayes")])
    with pytest.raises(TrainingError, match="no tested record has one"):
        evaluate(data, BAYES, lineage_given=True)
    with pytest.raises(TrainingError, match="no D site to learn from"):
        evaluate(replace(data, labels=(np.arange(30) == 0).astype(np.int8)), BAYES)
    with pytest.raises(TrainingError, match="recipe bayes, fold 0: resampler smote needs"):
        evaluate(windows(15), replace(BAYES, resampler="smote"), threads=1)


def test_the_logo_shows_the_differences_that_pass_a_t_test():
    data = windows(150)
    present = np.array([[[base == letter for letter in "ACGU"] for base in each] for each in data.sequences])
    flanks = np.arange(23) != 11
    d, other = (present[data.labels == label][:, flanks].astype(float) for label in (1, 0))
    expected = np.where(ttest_ind(d, other).pvalue < 0.05, d.mean(axis=0) - other.mean(axis=0), 0)
    found = enrichment(data, 23)
    assert found[flanks] == pytest.approx(expected)
    assert not found[11].any()


def test_the_feature_view_finds_the_planted_base():
    view = feature_view(windows(90), LOGISTIC)
    assert next(iter(view.importances)).startswith("ncp_11_")
    assert view.points.shape == (90, 2)
    assert feature_view(Dataset.of_windows(["AUA"] * 4, [0, 1, 0, 1]), LOGISTIC) is None
