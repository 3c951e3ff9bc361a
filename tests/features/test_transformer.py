import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from dihydro.errors import DihydroError
from dihydro.features import transformer
from dihydro.features.encoders import ENCODERS, SETS
from dihydro.features.transformer import WindowEncoder

WINDOWS = ["AAUCG", "GGUNG"]
COMPOSITION = np.float32([[0.4, 0.2, 0.2, 0.2], [0, 0, 0.6, 0.2]])


@pytest.mark.parametrize(
    "given",
    [
        WINDOWS,
        ["aatcg ", "GGTRG\r\n"],
        [[window] for window in WINDOWS],
        np.array(WINDOWS),
        np.array(WINDOWS, object)[:, None],
        pd.Series(WINDOWS, index=[7, 3]),
        pd.DataFrame({"sequence": WINDOWS}),
        pl.Series(WINDOWS),
        pl.DataFrame({"sequence": WINDOWS}),
        [Seq(WINDOWS[0]), SeqRecord(Seq(WINDOWS[1]))],
    ],
)
def test_every_usual_container_gives_the_same_features(given):
    assert np.array_equal(WindowEncoder("nac").fit_transform(given), COMPOSITION)


def test_a_generator_is_read_once():
    assert np.array_equal(WindowEncoder("nac").fit_transform(window for window in WINDOWS), COMPOSITION)


@pytest.mark.parametrize("name", [*ENCODERS, *SETS])
def test_every_encoder_survives_clone_and_pickle_and_names_its_columns(name):
    if name == "structure":
        pytest.importorskip("RNA")
    encoder = WindowEncoder([name])
    table = pickle.loads(pickle.dumps(clone(encoder).set_output(transform="pandas").fit(WINDOWS))).transform(
        WINDOWS
    )
    assert np.array_equal(table.to_numpy(), encoder.fit_transform(WINDOWS))
    assert list(table.columns) == list(encoder.get_feature_names_out())


def test_a_search_over_a_pipeline_finds_the_window_that_holds_the_signal():
    windows = ["".join(row) for row in np.random.default_rng(0).choice(list("ACGU"), (120, 9))]
    labels = [window[1] in "AG" for window in windows]
    pipeline = make_pipeline(WindowEncoder("ncp"), StandardScaler(), LogisticRegression())
    search = GridSearchCV(pipeline, {"windowencoder__window": [5, 7]}, cv=3).fit(windows, labels)
    assert (search.best_params_, search.best_score_) == ({"windowencoder__window": 7}, 1)


def test_it_works_beside_other_columns():
    table = pd.DataFrame({"sequence": WINDOWS, "depth": [3, 5]})
    columns = make_column_transformer((WindowEncoder("nac"), "sequence"), remainder="passthrough")
    assert np.array_equal(columns.fit_transform(table), np.c_[COMPOSITION, [3, 5]])
    assert columns.get_feature_names_out()[0] == "windowencoder__nac_A"


@pytest.mark.parametrize("column", ["sequence", ["sequence"]])
def test_features_stay_with_their_rows_in_a_shuffled_frame(column):
    table = pd.DataFrame({"sequence": WINDOWS, "depth": [3, 5]}).iloc[::-1]
    columns = make_column_transformer((WindowEncoder("nac"), column), remainder="passthrough")
    features = columns.set_output(transform="pandas").fit_transform(table)
    assert features.index.tolist() == [1, 0]
    assert np.array_equal(features, np.c_[COMPOSITION, [3, 5]][::-1])


class TableEncoder(WindowEncoder):
    """Without this tag the checks pass one column, of which they cannot build their data frames."""

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = False
        return tags


@pytest.fixture
def numbers_as_windows(monkeypatch):
    """scikit-learn's checks feed numbers, so the first number of each row is made to stand for a window."""
    read_texts = transformer._texts

    def window(row):
        first = np.ravel(row)[0]
        if isinstance(first, str):
            return first
        return "".join(np.random.default_rng(abs(int(first * 1000))).choice(list("ACGU"), 5))

    monkeypatch.setattr(transformer, "_texts", lambda X: read_texts([window(row) for row in np.asarray(X)]))


# These test the values and the width of a numeric matrix. `test_bad_input_is_named` has their counterparts.
NUMERIC_CHECKS = re.compile(
    "complex|nan_inf|sparse|n_features_in|fit1d|predict1d|empty_data|array_api|transformer_general"
)
OUTPUT_CHECKS = [
    estimator_checks.check_set_output_transform,
    estimator_checks.check_set_output_transform_pandas,
    estimator_checks.check_set_output_transform_polars,
    estimator_checks.check_global_output_transform_pandas,
    estimator_checks.check_global_set_output_transform_polars,
    estimator_checks.check_get_feature_names_out_error,
]


@pytest.mark.parametrize("check", OUTPUT_CHECKS)
def test_the_output_checks_of_scikit_learn(check, numbers_as_windows):
    check("WindowEncoder", TableEncoder("nac"))


def test_the_estimator_checks_of_scikit_learn(numbers_as_windows):
    checks = estimator_checks.estimator_checks_generator(TableEncoder("nac"))
    relevant = [(encoder, check) for encoder, check in checks if not NUMERIC_CHECKS.search(repr(check))]
    assert len(relevant) > 25
    for encoder, check in relevant:
        check(encoder)


@pytest.mark.parametrize(
    ("options", "given", "message"),
    [
        ({}, "AAUCG", "list of sequences, not a str"),
        ({}, {"id": "AAUCG"}, "list of sequences, not a dict"),
        ({}, [], "no sequences"),
        ({}, ["AUCG"], "4 bases.*middle base"),
        ({}, ["AUC", "AAUCG", "AAUCG"], "sequence 1 has 3 bases, not 5"),
        ({}, ["AAUCG", None], "sequence 2 is a NoneType"),
        ({}, ["AAΨCG"], "sequence 1 holds 'Ψ'"),
        ({}, np.array([WINDOWS]), "2 columns"),
        ({"window": 7}, WINDOWS, "sequence 1 has 5 bases, not 7"),
        ({"window": 4}, WINDOWS, "odd number"),
        ({"encoders": "kmer"}, WINDOWS, "unknown encoder"),
        ({"encoders": None}, WINDOWS, "list of names"),
    ],
)
def test_bad_input_is_named(options, given, message):
    with pytest.raises(DihydroError, match=message):
        WindowEncoder(**options).fit(given)


def test_transform_needs_a_fit_and_the_fitted_length():
    with pytest.raises(NotFittedError):
        WindowEncoder().transform(WINDOWS)
    with pytest.raises(ValueError, match="has 7 bases, not 5"):
        WindowEncoder().fit(WINDOWS).transform(["AAAUCCC"])
