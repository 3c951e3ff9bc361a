"""Dou et al. 2021: Tables 2 to 5 and Figures 3 to 5."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dihydro.studies.leaky import prepared_first
from dihydro.studies.published import DOU_JACKKNIFE, DOU_TEST
from dihydro.studies.study import Column, Reproduction, Runner, Table, withholding_note
from dihydro.training.datasets.labelled_sites import Dataset, Labels
from dihydro.training.evaluation.exploration import feature_view
from dihydro.training.evaluation.metrics import Floats, measure
from dihydro.training.evaluation.results import Evaluation
from dihydro.training.fitting import make_learner
from dihydro.training.recipes import Recipe, load_recipe
from dihydro.training.splits.protocols import check_jackknife
from dihydro.training.splits.testing import independent_test

MODEL, RIVAL, ALL_SITES = "iRNAD_XGBoost", "iRNAD", ", all sites"
ENCODERS = ("CPND", "EIIP", "PseEIIP", "NAC", "DNC", "TNC", "ALL")
RESAMPLERS = ("SMOTE", "ADASYN", "Tomek", "ENN", "SMOTEENN", "SMOTETomek")
CLASSIFIERS = {
    "XGBoost": "xgboost",
    "RF": "random-forest",
    "SVM": "svm",
    "LR": "logistic",
    "NB": "naive-bayes",
}

_THE_MODEL_AGAIN = ("SMOTEENN", "XGBoost")  # rows of Tables 3 and 4 that need no fits of their own
_PREPARED = "selected, tuned and resampled before the split"
_SHOWN = ("sn", "sp", "mcc", "auc")  # four protocols must fit side by side
_SIMILAR = "similar windows on both sides"


def run(data: Dataset, runner: Runner) -> Reproduction:
    check_jackknife(len(data), "sites", "give fewer, or use dihydro evaluate")
    model, rival = (
        replace(load_recipe("irnad-xgboost"), name=MODEL),
        replace(load_recipe("irnad"), name=RIVAL),
    )
    plain, variants = _encoder_recipes(), _variants(model)
    recipes = [*plain, *variants, rival]
    training, test = runner.halves(data)
    on_all = [replace(recipe, name=recipe.name + ALL_SITES) for recipe in (rival, model)]

    # The quick protocols come first, so that data that a recipe cannot take are refused at once.
    family = runner.cross_validate(training, recipes, "family")
    family_on_all = runner.cross_validate(data, on_all, "family")
    tested = runner.evaluate("Independent test", independent_test(training, test), recipes)
    unlike = runner.evaluate("Similar windows withheld", independent_test(training, test, True), recipes)
    leaky = _leaky(data, on_all, runner) | _leaky(training, [*variants, rival], runner)
    jackknife = runner.cross_validate(training, [*plain, *variants], "jackknife")
    with runner.stage("Incremental selection"):
        selecting = make_learner(replace(model, selection="ifs", top=None), training)
        curve = selecting.fit(np.arange(len(training)), runner.seed).metadata["members"][0]["ifs_curve"]

    leaky_results = {name: measure(*scored) for name, scored in leaky.items()}
    paper = _filled(Column("leaky-jackknife", "The paper's jackknife", leaky_results, _PREPARED))
    refitted = _filled(Column.of(jackknife, "jackknife", "Jackknife, all refitted", _SIMILAR))
    apart = _filled(Column.of(family, "family", "Family folds"), family_on_all)
    tests = [
        DOU_TEST,
        _filled(Column.of(tested, "test", "A random fifth, as in the paper", _SIMILAR)),
        _filled(Column.of(unlike, "test-unlike", "Similar windows withheld")),
    ]
    crossed = [DOU_JACKKNIFE, paper, refitted, apart]
    unprepared = [DOU_JACKKNIFE, refitted._replace(heading="The paper's jackknife"), apart]
    tools = [recipe.name for recipe in (*on_all, rival, model)]
    tables = []
    for number, subject, names, columns in (
        (2, "Encoders, with XGBoost", ENCODERS, unprepared),
        (3, "Resamplers, on the top 30 features", RESAMPLERS, crossed),
        (4, "Classifiers, on the top 30 features after SMOTEENN", list(CLASSIFIERS), crossed),
        (5, "Against iRNAD", tools, crossed),
    ):
        held_out = [name for name in names if not name.endswith(ALL_SITES)]
        tables += [
            Table(f"table-{number}", f"Table {number}. {subject}: cross-validation", names, columns, _SHOWN),
            Table(f"table-{number}-test", f"Table {number}. {subject}: independent test", held_out, tests),
        ]
    roc = {
        "Paper's jackknife, leaky": leaky[MODEL],
        "Jackknife, all refitted": (jackknife.labels, jackknife.scores[MODEL]),
        "Family folds": (family.labels, family.scores[MODEL]),
        "Independent test": (tested.labels, tested.scores[MODEL]),
    }
    title = f"iRNAD_XGBoost (Dou et al. 2021), redone on {data.name}"
    view = feature_view(training, model, runner.seed)
    notes = [*_notes(data, training, test), withholding_note(unlike.split)]
    return Reproduction(title, data, runner.seed, notes, tables, roc=roc, view=view, ifs={MODEL: [curve]})


def _encoder_recipes() -> list[Recipe]:
    encoders = {name: "irnad-xgboost" if name == "ALL" else name.lower() for name in ENCODERS}
    return [Recipe(name, window=23, encoders=[encoder]) for name, encoder in encoders.items()]


def _variants(model: Recipe) -> list[Recipe]:
    """The paper's model, and that model with each other resampler and each other classifier."""
    resampled = [replace(model, name=name, resampler=name.lower()) for name in RESAMPLERS]
    classified = [
        replace(model, name=name, classifier=kind, settings={}) for name, kind in CLASSIFIERS.items()
    ]
    return [model, *(recipe for recipe in resampled + classified if recipe.name not in _THE_MODEL_AGAIN)]


def _leaky(data: Dataset, recipes: Sequence[Recipe], runner: Runner) -> dict[str, tuple[Labels, Floats]]:
    scored = {}
    for recipe in recipes:
        with runner.stage(f"The paper's jackknife: {recipe.name}") as progress:
            scored[recipe.name] = prepared_first(data, recipe, None, runner.seed, runner.threads, progress)
    return scored


def _filled(column: Column, more: Evaluation | None = None) -> Column:
    """Repeat the model's figures under its names in Tables 3 and 4, and add those of `more`."""
    others: Mapping = Column.of(more, "", "").results if more else {}
    again = dict.fromkeys(_THE_MODEL_AGAIN, column.results[MODEL])
    return column._replace(results={**column.results, **others, **again})


def _notes(data: Dataset, training: Dataset, test: Dataset) -> list[str]:
    origin = "a reconstruction to the same design" if data.name == "irnad-reconstruction" else "other data"
    return [
        f"The published figures come from the authors' 550 windows, which we could not find. Ours come from "
        f"{origin}: {len(training):,} sites for training and cross-validation, and {len(test):,} held out.",
        "The paper's jackknife appears to have selected features and resampled before it split the data. "
        "That leaks: it tests on synthetic sites, trains on blends of each test site, and drops the hard "
        "sites from the test. It is shown only to explain the published figures. Do not quote it as "
        "accuracy.",
        "“Jackknife, all refitted” repeats selection and resampling without the site left out. “Family "
        "folds” also keep similar and overlapping windows together, and are the guide to unrelated "
        "sequences. Table 2 neither selects nor resamples, so its two jackknifes are one. iRNAD's search "
        "and the rows for all sites are refitted in family folds only.",
    ]
