"""Every recipe that applies, on the Stack-DHUpred windows and on whole tRNAs."""

from dataclasses import replace
from importlib.util import find_spec

from dihydro.studies.published import STACK_TEST
from dihydro.studies.study import Column, Reproduction, Runner, Table, withholding_note
from dihydro.training.datasets import load_data
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.evaluation.results import Evaluation, HeldOut
from dihydro.training.recipes import RECIPES, Recipe, load_recipe
from dihydro.training.splits import cross_validation
from dihydro.training.splits.testing import independent_test


def stack_dhupred(data: Dataset, runner: Runner) -> Reproduction:
    recipes, notes = _installed_recipes()
    recipes = [recipe for recipe in recipes if recipe.kind == "windows"]
    test = load_data("stack-dhupred-test")
    tested = runner.evaluate("The test file", independent_test(data, test), recipes)
    unlike = runner.evaluate("Similar windows withheld", independent_test(data, test, True), recipes)
    family = runner.cross_validate(data, recipes, "family")
    other = runner.cross_validate(load_data("stack-dhupred-other"), recipes, "family")

    names = [recipe.name for recipe in recipes]
    on_test = [
        STACK_TEST,
        Column.of(tested, "test", "The paper's split", "similar windows on both sides"),
        Column.of(unlike, "test-unlike", "Similar windows withheld"),
    ]
    crossed = [
        Column.of(family, "family", "All windows"),
        Column.of(other, "family-other", "Only windows that match no tRNA"),
    ]
    tables = [
        Table("test", "The test file", list(dict.fromkeys([*names, *STACK_TEST.results])), on_test),
        Table("cross-validation", "Family folds of the training file", names, crossed),
    ]
    notes += [
        "The published figures are as the DHUpredET authors tabulated them. Ours are from recipes trained on "
        f"Stack-DHUpred's training file. The test file holds only {len(test)} sites, so mind the intervals.",
        f"{tested.metrics['resembling'][0]:.0%} of the test sites resemble a training window. "
        + withholding_note(unlike.split),
        "Over half of the D windows come from tRNAs, and almost none of the others do, so much of the "
        "signal is whether a window is from a tRNA. The second table also trains and tests without those "
        "windows.",
    ]
    title = "Window recipes on the Stack-DHUpred data"
    return Reproduction(title, data, runner.seed, notes, tables, {"test": tested, "family": family})


def whole_trna(data: Dataset, runner: Runner) -> Reproduction:
    recipes, notes = _installed_recipes()
    protocols = {"family": "Family folds: a tRNA unlike any seen"}
    if all(data.species):
        protocols["genus"] = "Genus folds: an organism not seen"
    splits = [cross_validation(data, protocol, seed=runner.seed) for protocol in protocols]
    evaluations = {
        split.protocol: _both_ways(
            runner.evaluate(f"Protocol {split.protocol}", split, recipes, any(data.lineage))
        )
        for split in splits
    }
    columns = [Column.of(evaluations[protocol], protocol, heading) for protocol, heading in protocols.items()]
    shown = ("wrong", "fn", "fp", "sn", "precision", "mcc", "auprc")
    table = Table("whole-trna", "Every uridine of whole tRNAs", list(columns[0].results), columns, shown)
    notes += [
        "No paper has published figures for this benchmark, and neither column uses a paper's protocol. A "
        "recipe sees the sequence alone unless its row says that the lineage is given.",
        "Only the family folds keep near-copies apart: the same tRNA can occur in two genera.",
    ]
    return Reproduction(f"All recipes on {data.name}", data, runner.seed, notes, [table], evaluations)


def _installed_recipes() -> tuple[list[Recipe], list[str]]:
    """The built-in recipes, those for tRNAs first, and a note on any that cannot run here."""
    recipes = sorted(
        map(load_recipe, RECIPES), key=lambda recipe: ("trna", "position-rule", "windows").index(recipe.kind)
    )
    if find_spec("RNA"):
        return recipes, []
    absent = "The recipe feng is left out, as it needs ViennaRNA: pip install ViennaRNA."
    return [recipe for recipe in recipes if recipe.name != "feng"], [absent]


def _both_ways(evaluation: Evaluation) -> Evaluation:
    """Report each recipe from the sequence alone, and again with the lineage given if it can use that."""
    held_out = {}
    for recipe in evaluation.recipes:
        scored = held_out[recipe.name] = evaluation.held_out[recipe.name]
        if recipe.kind != "windows" and scored.scores_given_lineage is not None:
            held_out[f"{recipe.name}, lineage given"] = HeldOut(scored.scores_given_lineage)
    return replace(evaluation, held_out=held_out, lineage_given=False)
