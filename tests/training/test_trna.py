"""The recipes `trna` and `position-rule`."""

import random
from dataclasses import replace

import numpy as np
import pytest

import dihydro
from benchmarks.whole_trna import calibration_errors
from dihydro.formats.reader import read_sequences
from dihydro.models.file import model_bytes
from dihydro.prediction.runs import Prediction
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.fitting import make_learner
from dihydro.training.recipes import load_recipe


@pytest.fixture(scope="module")
def made_up(trnas):
    """Mutated copies of two tRNAs, under rules that no organism follows: D33 in one, D55 in the other."""
    rng = random.Random(0)

    def mutated(sequence):
        changed = rng.sample([25, 34, 35, 36, 43, 44, 58, 59, 72], 4)
        return "".join(rng.choice("ACGU") if i in changed else base for i, base in enumerate(sequence))

    rules = [("yeast-Phe", [33], "plastid"), ("ecoli-Phe", [55], "archaea")] * 20
    names, positions, lineages = zip(*rules, strict=True)
    return Dataset.of_molecules([mutated(trnas[name]) for name in names], positions, lineage=lineages)


@pytest.fixture(scope="module")
def model(made_up):
    return dihydro.train(made_up, "trna")


def test_positions_and_lineages_are_learned_from_the_data_alone(trnas, model):
    sites = dihydro.predict([trnas["yeast-Phe"], trnas["ecoli-Phe"], "ACGUUGCAUUGACCAUGU"], model=model)
    assert sites.select("position", "lineage").rows() == [(33, "plastid"), (55, "archaea")]


def test_the_position_rule_is_the_majority_in_the_lineage(trnas, made_up):
    rule = dihydro.train(made_up, "position-rule")
    for lineage, expected in [("plastid", [33]), ("archaea", [55]), ("auto", [])]:  # a tie is no majority
        assert (
            dihydro.predict(trnas["yeast-Phe"], model=rule, lineage=lineage)["position"].to_list() == expected
        )


@pytest.mark.parametrize("recipe", ["trna", "position-rule"])
def test_a_saved_model_scores_as_it_did_in_evaluation(made_up, recipe, tmp_path):
    learner, rows = make_learner(load_recipe(recipe), made_up), np.arange(len(made_up))
    fitted = learner.fit(rows, 0)
    dihydro.save_model(fitted, tmp_path / "m.safetensors")
    scores = dihydro.predict(
        made_up.sequences, model=tmp_path / "m.safetensors", all_sites=True, lineage="each"
    )["score"]
    np.testing.assert_allclose(scores, learner.score(fitted, rows), rtol=1e-5)


def test_a_fold_learns_nothing_from_the_rows_held_out(made_up):
    rows = np.flatnonzero(made_up.records < 30)
    spoiled = replace(
        made_up,
        labels=np.where(made_up.records < 30, made_up.labels, 1 - made_up.labels),
        lineage=made_up.lineage[:30] + ("bacteria",) * 10,
    )
    fits = [make_learner(load_recipe("trna"), data).fit(rows, 0) for data in (spoiled, made_up)]
    assert len({model_bytes("trna", fit.arrays(), fit.metadata) for fit in fits}) == 1


def test_data_without_lineages_give_a_model_that_names_none(trnas, made_up):
    unlabelled = dihydro.train(replace(made_up, lineage=(None,) * 40), "trna")
    assert dihydro.predict(trnas["yeast-Phe"], model=unlabelled).select("position", "lineage").rows() == [
        (33, None)
    ]


@pytest.mark.parametrize("recipe", ["trna", "position-rule"])
def test_data_without_trnas_are_refused(recipe):
    with pytest.raises(dihydro.TrainingError, match="learns from tRNAs"):
        dihydro.train(Dataset.of_windows(["ACUGA", "GGUCC"] * 5, [0, 1] * 5), recipe)


@pytest.fixture(scope="module", params=["family", "genus"])
def held_out(request, shared):
    return dihydro.evaluate("whole-trna", ["trna", "position-rule"], request.param, lineage_given=True)


def test_on_unseen_trnas_it_beats_the_position_rule_and_is_calibrated(held_out):
    labels, ours, rule = held_out.labels, *held_out.held_out.values()

    def wrong(scores):
        return ((scores >= 0.5) != labels).sum()

    assert wrong(ours.scores_given_lineage) < wrong(rule.scores_given_lineage)
    assert wrong(ours.scores) < 0.7 * wrong(rule.scores)
    assert max(calibration_errors(held_out)) <= 0.05


def test_settings_that_would_do_nothing_are_refused():
    with pytest.raises(dihydro.UsageError, match="settings does not apply"):
        dihydro.Recipe(kind="trna", settings={"trees": 5})


def test_a_model_with_no_part_for_other_rna_does_not_offer_to_rank_it(model):
    run = Prediction(model)
    list(run.results(read_sequences({"other": "ACGUUGCA"})))
    assert run.summary.notes() == [
        "2 uridines outside tRNA: this model does not judge them, so none is called."
    ]
