"""Suleman et al. 2022: four classifiers, the logo, and the choice of window length."""

from dataclasses import replace

from dihydro.studies.published import SULEMAN
from dihydro.studies.study import Column, Reproduction, Runner, Table
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.recipes import Recipe, load_recipe
from dihydro.training.splits.testing import independent_test

FOLDS = 10
WINDOWS = (5, 11, 17, 23, 29, 35, 41)

_LEAK = "copies and similar windows on both sides"


def run(data: Dataset, runner: Runner) -> Reproduction:
    forest = replace(load_recipe("dhu-pred"), name="random forest")
    recipes = [forest, *_rivals(forest)]
    lengths = [length for length in WINDOWS if length <= (data.window or length)]
    windows = [replace(forest, name=f"{length} nt", window=length) for length in lengths]
    training, test = runner.halves(data)

    tested = runner.evaluate("The paper's split", independent_test(training, test), recipes)
    shuffled, family = (
        runner.cross_validate(data, recipes + windows, each, FOLDS) for each in ("kfold", "family")
    )

    split = Column.of(tested, "test", "The paper's split", _LEAK)
    crossed = [
        Column.of(shuffled, "kfold", f"{FOLDS} random folds", _LEAK),
        Column.of(family, "family", f"{FOLDS} family folds"),
    ]
    names = [recipe.name for recipe in recipes]
    sweep = Table(
        "windows", "Window lengths, with the random forest", [each.name for each in windows], crossed
    )
    shown = ("sn", "sp", "acc", "mcc")
    tables = [Table("classifiers", "The four classifiers", names, [SULEMAN, split, *crossed], shown), sweep]
    seen = set(training.sequences)
    notes = [
        f"In the paper's split, {sum(each in seen for each in test.sequences):,} of the {len(test.batch):,} "
        f"test sequences also occur verbatim in training, and {tested.metrics['resembling'][0]:.0%} of the "
        "test sites resemble a training sequence. Random folds leak in the same way. Do not quote either "
        "as accuracy on new sequences.",
        "The one published figure that we have is the accuracy in the paper's abstract, on the authors' "
        "data. We lack its settings for the SVM and the perceptron, so those are tuned inside each "
        "training set.",
    ]
    title = f"DHU-Pred (Suleman et al. 2022), redone on {data.name}"
    reported = {"family": replace(family, held_out={name: family.held_out[name] for name in names})}
    return Reproduction(title, data, runner.seed, notes, tables, reported, sweep=sweep)


def _rivals(forest: Recipe) -> list[Recipe]:
    return [
        replace(forest, name="SVM", classifier="svm", settings={}, search={"C": [1, 10, 100]}),
        replace(forest, name="KNN", classifier="knn", settings={"n_neighbors": 3}),
        replace(
            forest,
            name="perceptron",
            classifier="mlp",
            settings={"hidden_layer_sizes": [50], "tol": 1e-3},
            search={"alpha": [0.001, 1.0]},
        ),
    ]
