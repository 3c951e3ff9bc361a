"""The studies at a small size: fewer sites, and recipes with a few trees in place of the papers' own."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
import pytest

from dihydro.cli.main import main
from dihydro.report.reproduction import FILES, write_reproduction
from dihydro.studies import benchmarks, dhu_pred, irnad_xgboost, reproduce
from dihydro.studies.published import DOU_JACKKNIFE, DOU_TEST
from dihydro.studies.study import Runner
from dihydro.training.datasets import load_data
from dihydro.training.fitting import chain
from dihydro.training.recipes import classifiers, load_recipe


@pytest.fixture(autouse=True)
def small_recipes(shared, monkeypatch):
    def small(name):
        recipe = load_recipe(name)
        return (
            replace(recipe, encoders=["eiip"], settings={}, search={}) if recipe.kind == "windows" else recipe
        )

    for module in (irnad_xgboost, dhu_pred, benchmarks):
        monkeypatch.setattr(module, "load_recipe", small)
    monkeypatch.setattr(chain, "XGBClassifier", partial(chain.XGBClassifier, n_estimators=3))  # for the gain
    for name in ("xgboost", "random-forest", "extra-trees"):
        family = classifiers.CLASSIFIERS[name]
        few = family._replace(defaults={**family.defaults, "n_estimators": 3})
        monkeypatch.setitem(classifiers.CLASSIFIERS, name, few)


def every(name, step):
    data = load_data(name)
    return data.subset(np.arange(0, len(data.batch), step))


def written(folder):
    return {path.name for path in folder.glob("[!.]*")}


def test_the_published_tables_are_the_papers(shared):
    paper = next(shared.glob("papers/000_*")).read_text("utf-8").replace("ADAYSN", "ADASYN")
    rows = {
        line.split("\t")[0]: line.split("\t")[-14:] for line in paper.splitlines() if line.count("\t") > 13
    }
    for name in (*irnad_xgboost.ENCODERS, *irnad_xgboost.RESAMPLERS, *irnad_xgboost.CLASSIFIERS):
        ours = [*DOU_JACKKNIFE.results[name].values(), *DOU_TEST.results[name].values()]
        assert np.multiply(ours, [100, 100, 100, 1, 1, 100, 1] * 2) == pytest.approx(
            np.array(rows[name], float)
        )


def test_irnad_xgboost_sets_the_protocols_side_by_side(tmp_path, monkeypatch):
    monkeypatch.setattr(irnad_xgboost, "ENCODERS", ["EIIP"])
    monkeypatch.setattr(irnad_xgboost, "RESAMPLERS", ["SMOTE", "SMOTEENN"])
    monkeypatch.setattr(irnad_xgboost, "CLASSIFIERS", {"XGBoost": "xgboost", "NB": "naive-bayes"})
    data = every("irnad-reconstruction", 8)
    write_reproduction(reproduce("irnad-xgboost", data, threads=1), tmp_path)
    metrics = pl.read_csv(tmp_path / "metrics.tsv", separator="\t", infer_schema_length=None)
    assert metrics["table"].n_unique() == 8
    smote = metrics.filter(table="table-3", recipe="SMOTE").rows_by_key("protocol", named=True, unique=True)
    assert list(smote) == ["published", "leaky-jackknife", "jackknife", "family"]
    assert smote["published"]["mcc"] == 0.86
    training = data.labels[~data.held_out]
    assert smote["leaky-jackknife"]["n"] == 2 * (training == 0).sum()  # synthetic sites are tested too
    assert smote["jackknife"]["n"] == smote["family"]["n"] == len(training)
    assert "before the split" in smote["leaky-jackknife"]["leak"]
    assert smote["family"]["leak"] is None
    assert "Ours, leaky" in (tmp_path / "report.html").read_text("utf-8")
    assert written(tmp_path) <= set(FILES)
    assert {path.stem for path in tmp_path.glob("*.png")} == {
        "logo",
        "importances",
        "tsne",
        "violin",
        "roc",
        "ifs",
    }


def test_dhu_pred_compares_classifiers_and_windows(tmp_path, monkeypatch):
    monkeypatch.setattr(dhu_pred, "FOLDS", 2)
    monkeypatch.setattr(dhu_pred, "WINDOWS", (5, 41, 51))
    data = every("dhu-pred", 30)
    study = reproduce("dhu-pred", data, threads=1)
    tested = study.metrics.filter(protocol="test")
    assert tested["recipe"].to_list() == ["random forest", "SVM", "KNN", "perceptron"]
    assert set(tested["n"]) == {data.held_out.sum()}
    crossed = study.metrics.filter(protocol="family").rows_by_key("recipe", named=True, unique=True)
    assert crossed["41 nt"]["auc"] == crossed["random forest"]["auc"] != crossed["5 nt"]["auc"]
    write_reproduction(study, tmp_path)
    assert {"windows.svg"} < written(tmp_path) <= set(FILES)


def test_stack_dhupred_takes_the_window_recipes(monkeypatch):
    monkeypatch.setattr(benchmarks, "RECIPES", ["dhupredet", "position-rule"])
    metrics = reproduce("stack-dhupred", threads=1).metrics
    assert metrics.filter(recipe="dhupredet").select("protocol", "n").rows() == [
        ("published", None),
        ("test", 122),
        ("test-unlike", 122),
        ("family", 488),
        ("family-other", 342),
    ]
    assert "position-rule" not in metrics["recipe"]


def test_whole_trna_adds_rows_with_the_lineage_given(monkeypatch):
    monkeypatch.setattr(benchmarks, "RECIPES", ["dhupredet", "position-rule"])
    metrics = reproduce("whole-trna", every("whole-trna", 3), threads=1).metrics
    assert metrics["protocol"].to_list() == ["family", "genus"] * 3
    false_calls = dict(metrics.filter(protocol="family").select("recipe", "fp").rows())
    assert list(false_calls) == ["position-rule", "position-rule, lineage given", "dhupredet"]
    assert false_calls["position-rule, lineage given"] < false_calls["position-rule"]


def test_the_command_writes_a_study_or_refuses(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(benchmarks, "RECIPES", ["dhupredet"])
    output = ["-o", str(tmp_path / "out"), "--threads", "1"]
    assert main(["reproduce", "irnad", *output]) == 2
    assert main(["reproduce", "stack-dhupred", "--data", "dpred", *output]) == 2
    assert "evaluate with test data" in capsys.readouterr().err
    assert main(["reproduce", "whole-trna", "--data", "irnad-reconstruction", *output]) == 0
    assert pl.read_csv(tmp_path / "out/genus-predictions.tsv", separator="\t").height == 506
    assert written(tmp_path / "out") <= set(FILES)


def test_what_would_stop_a_study_is_found_before_any_fit(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Runner, "evaluate", lambda *_: pytest.fail("the study began"))
    assert main(["reproduce", "irnad-xgboost", "--data", "whole-trna", "-o", str(tmp_path)]) == 1
    assert "the limit is 5,000" in capsys.readouterr().err
    (tmp_path / "logo.png").write_bytes(b"mine")
    assert main(["reproduce", "dhu-pred", "-o", str(tmp_path)]) == 2
    assert "logo.png would be overwritten" in capsys.readouterr().err
