"""Predictors from outside: scikit-learn estimators, and scores made elsewhere."""

import numpy as np
import polars as pl
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from xlsxwriter import Workbook

from dihydro import InputError, Recipe, TrainingError, UsageError, WindowEncoder, evaluate, train
from dihydro.report.folder import tsv
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.evaluation import make_split
from dihydro.training.splits.table import folds_table


def molecules(count=40, seed=0):
    """Unrelated molecules, in which most U before a G are D."""
    random = np.random.default_rng(seed)
    sequences = ["".join(row) for row in random.choice(list("ACGU"), (count, 60))]
    marked = [[i + 1 for i in range(59) if s[i : i + 2] == "UG" and random.random() < 0.8] for s in sequences]
    return Dataset.of_molecules(sequences, marked)


DATA = molecules()
FOLDS = folds_table(make_split(DATA))
PERFECT = FOLDS.rename({"label": "score"})


def run(*arguments, **options):
    return evaluate(DATA, *arguments, threads=1, **options)


def test_a_pipeline_that_mirrors_a_recipe_gets_its_predictions():
    settings = {"n_estimators": 9}
    recipe = Recipe(
        window=11, encoders=["ncp"], resampler="smote", classifier="extra-trees", settings=settings
    )
    mirror = make_pipeline(WindowEncoder("ncp", window=11), SMOTE(), ExtraTreesClassifier(**settings))
    result = run([recipe, ("mirror", mirror)], seed=3)
    assert result.scores["mirror"] == pytest.approx(result.scores["custom"], abs=1e-6)
    assert result.metrics["mcc"].min() > 0.3
    assert not hasattr(mirror[-1], "estimators_")
    assert mirror[-1].random_state is None


def test_a_classifier_with_no_probabilities_keeps_its_own_calls_and_ranking():
    pipeline = make_pipeline(WindowEncoder("onehot"), SGDClassifier(random_state=0))  # its margins are large
    result = run(pipeline, window=5)
    windows = [f"NN{s}NN"[i : i + 5] for s in DATA.sequences for i in range(len(s)) if s[i] == "U"]
    folds = list(result.split)
    margins = cross_val_predict(pipeline, windows, DATA.labels, cv=folds, method="decision_function")
    assert np.array_equal(result.scores["SGDClassifier"] >= 0.5, margins >= 0)
    assert result.metrics["auc"].item() == pytest.approx(roc_auc_score(DATA.labels, margins), abs=1e-3)


class NextIsG(BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        return [window[21] == "G" for window in X]


class OneColumn(NextIsG):
    def predict_proba(self, X):
        return np.array(self.predict(X))


class Percentages(NextIsG):
    def predict_proba(self, X):
        return 100 * np.array(self.predict(X))


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ([NextIsG(), NextIsG()], ["NextIsG", "NextIsG 2"]),
        (("mine", OneColumn()), ["mine"]),
        ({"a": NextIsG(), "b": Recipe(encoders=["nac"], classifier="naive-bayes")}, ["a", "b"]),
    ],
)
def test_estimators_are_named_or_named_after_their_class(given, names):
    metrics = run(given).metrics
    assert metrics["recipe"].to_list() == names
    assert metrics["sn"][0] == 1


def test_an_estimator_that_cannot_take_part_is_explained():
    with pytest.raises(TrainingError, match=r"LogisticRegression, fold 0.*after a WindowEncoder"):
        run(LogisticRegression())
    with pytest.raises(TrainingError, match="end the pipeline with a classifier"):
        run(WindowEncoder("nac"))
    with pytest.raises(TrainingError, match="one probability, from 0 to 1"):
        run(Percentages())
    with pytest.raises(UsageError, match="is a class"):
        run(LogisticRegression)
    with pytest.raises(UsageError, match="only a recipe's model can be saved"):
        train(DATA, NextIsG())
    with pytest.raises(UsageError, match="at least one recipe"):
        run()


def test_the_labels_as_scores_reach_one_and_random_scores_about_zero():
    noise = PERFECT.with_columns(score=np.random.default_rng(0).random(len(DATA)))
    shuffled = PERFECT.sample(fraction=1, shuffle=True, seed=0)
    result = run(scores={"labels": shuffled, "noise": noise})
    perfect, random = result.metrics.to_dicts()
    assert (perfect["mcc"], perfect["auc"], perfect["n"]) == (1, 1, len(DATA))
    assert random["mcc_low"] < 0 < random["mcc_high"] < 0.15
    assert result.differences.filter(metric="mcc")["low"].item() > 0.8


def test_scores_that_differ_in_late_digits_keep_their_order():
    result = run(scores=PERFECT.with_columns(score=1 - 1e-9 * (2 - pl.col("score"))))
    assert result.metrics["auc"].item() == 1
    written = pl.read_csv(tsv(result.predictions), separator="\t")
    assert roc_auc_score(written["label"], written["score"]) == 1


def test_frames_may_be_lazy_or_keep_their_sites_in_the_index():
    import pandas as pd

    indexed = pd.DataFrame(PERFECT.to_dict(as_series=False)).set_index(["id", "position"])
    metrics = run(scores=[indexed, PERFECT.lazy()]).metrics
    assert metrics.select("recipe", "mcc").rows() == [("scores", 1), ("scores 2", 1)]
    with pytest.raises(UsageError, match="so that each score names its site"):
        run(scores=PERFECT["score"].to_numpy())


def test_a_recipes_own_scores_handed_back_get_its_metrics():
    import pandas as pd

    recipe = Recipe(window=5, encoders=["ncp"], classifier="logistic")
    scores = pd.DataFrame(run(recipe).predictions.to_dict(as_series=False))
    first, second = run(recipe, scores=scores).metrics.drop("recipe").rows()
    assert first == second


@pytest.mark.parametrize(
    "saved",
    [
        lambda table: table.write_csv().encode("utf-8-sig"),
        lambda table: table.write_csv(separator="\t", line_terminator="\r\n").encode("utf-16"),
        lambda table: table.cast({"score": float}).write_csv(separator=";", decimal_comma=True).encode(),
        lambda table: table.cast({"position": float}).rename(str.upper).write_csv().encode(),
        lambda table: "".join(part.write_csv() for part in table.partition_by("fold")).encode(),
        lambda table: b"# my net, id 3\n\n" + table.with_columns(pl.col("fold") + 1).write_csv().encode(),
        lambda table: table.with_row_index("x").write_csv(separator=" ").removeprefix("x ").encode(),
    ],
    ids=[
        "bom",
        "utf-16",
        "decimal comma",
        "floats and capitals",
        "a file for each fold, joined",
        "title, folds from 1",
        "row names from R",
    ],
)
def test_a_file_of_scores_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "my.net.csv").write_bytes(saved(PERFECT))
    assert run(scores=tmp_path / "my.net.csv").metrics.select("recipe", "mcc").rows() == [("my.net", 1)]


def test_a_workbook_needs_one_sheet_of_scores(tmp_path):
    for name, tables in {"one": [FOLDS, PERFECT], "two": [PERFECT, PERFECT]}.items():
        with Workbook(tmp_path / f"{name}.xlsx") as book:
            for table in tables:
                table.write_excel(book, position="B3")
    assert run(scores=tmp_path / "one.xlsx").metrics.select("recipe", "mcc").rows() == [("one", 1)]
    with pytest.raises(InputError, match=r"one sheet .* has 2"):
        run(scores=tmp_path / "two.xlsx")


FIRST = "{}, position {}".format(*PERFECT.row(0)[:2])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (PERFECT[2:], rf"{FIRST} \(and 1 more\): it has no score"),
        (PERFECT.clear(), "it has no score"),
        (pl.concat([PERFECT, PERFECT[0]]), f"line {len(DATA) + 2}: {FIRST}: it is scored twice"),
        (PERFECT.with_columns(id=pl.lit("{other}")), "line 2: {other}, position .* no such site"),
        (PERFECT.with_columns(pl.col("position") - 1), "no such site"),
        (PERFECT.with_columns(pl.col("score") - 2), f"{FIRST} .* is no number from 0 to 1"),
        (PERFECT.with_columns(score=float("nan")), "'NaN' is no number"),
        (PERFECT.with_columns(score=None), "'' is no number"),
        (PERFECT.with_columns(pl.col("fold").reverse()), "but was scored in fold"),
        (PERFECT.with_columns(fold=pl.format("Fold{}", pl.col("fold").reverse())), "scored in fold Fold"),
        (FOLDS, "no column 'score'"),
    ],
)
def test_faulty_scores_are_refused_by_name(tmp_path, table, message):
    table.write_csv(tmp_path / "scores.csv")
    with pytest.raises(InputError, match=message):
        run(scores=tmp_path / "scores.csv")


def test_scores_of_test_data_use_its_own_ids():
    test = molecules(10, seed=1)  # its ids are among those of the training data
    scores = folds_table(make_split(test)).rename({"label": "score"})
    assert run(scores=scores, test=test).metrics.select("n", "mcc").row(0) == (len(test), 1)
