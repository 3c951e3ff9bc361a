"""`dihydro evaluate`: compare predictors on sites that they did not learn from."""

from pathlib import Path
from typing import Annotated

import typer

from dihydro.cli.common import Seed, Threads, announce_compiling, emit, note, progress
from dihydro.cli.labelled_data import Also, Data, Folds, Negative, Positive, Protocol, files_among, read_data

Folder = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the tables, figures and report.")
]


def evaluate(
    output: Folder,
    data: Data = None,
    recipe: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|FILE...",
            help="One or more of: a TOML file, trna, window, irnad-xgboost, dhu-pred, irnad, feng, "
            "dhupredet, position-rule.",
        ),
    ] = None,
    scores: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE...",
            help="Held-out scores made elsewhere (id, position, score), in the folds of dihydro data folds.",
        ),
    ] = None,
    positive: Positive = None,
    negative: Negative = None,
    also: Also = None,
    protocol: Protocol = None,
    folds: Folds = None,
    test: Annotated[
        str | None, typer.Option(metavar="DATA", help="Train once and score these sites, instead of folds.")
    ] = None,
    lineage: Annotated[
        str,
        typer.Option(
            metavar="auto|given", help="given tells a recipe the lineage of each sequence it scores."
        ),
    ] = "auto",
    together: Annotated[
        bool,
        typer.Option("--together", help="Add a row for trna with each species' tRNAs scored as one input."),
    ] = False,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Measure and compare predictors on held-out sites."""
    import polars as pl

    from dihydro.report.evaluation import FILES, notes, write_evaluation
    from dihydro.report.folder import check_names
    from dihydro.report.verdict import verdict
    from dihydro.training import evaluation
    from dihydro.training.choices import check_choice
    from dihydro.training.evaluation.entrants import load_entrants

    announce_compiling()
    check_choice("lineage", lineage, ("auto", "given"))
    data, recipes = _data_and_recipes(data or [], recipe or [], paired=bool(positive or negative))
    if not (data or positive or negative) and scores and len(scores) > 1:  # DATA came last, after the scores
        data = [scores.pop()]
    load_entrants(recipes, scores)  # a slip in a name is found before the data are read
    inputs = files_among([*data, *recipes, *(scores or []), *(also or []), positive, negative, test])
    check_names(output, FILES, inputs)
    sites = read_data(data, positive, negative)
    more, test_sites = read_data(also) if also else None, read_data([test]) if test else None
    with progress("Fitting") as advance:
        result = evaluation.evaluate(
            sites,
            recipes,
            protocol,
            scores=scores,
            also=more,
            test=test_sites,
            folds=folds,
            seed=seed,
            lineage_given=lineage == "given",
            together=together,
            threads=threads,
            progress=advance,
        )
    with progress("Writing the report"):
        write_evaluation(result, output, inputs)
    shown = pl.col("sn", "sp", "acc", "mcc", "mcc_low", "mcc_high", "auc", "auprc").round(3)
    emit([result.metrics.select("recipe", "protocol", "n", shown)], None, None)
    for remark in [verdict(result), *notes(result)]:
        note(remark)
    note(f"The report is {output / 'report.html'}.")


def _data_and_recipes(data: list[str], recipes: list[str], paired: bool) -> tuple[list[str], list[str]]:
    """Tell the two apart where DATA follows the recipes, or a recipe stands among DATA."""
    from dihydro.training.datasets import DATA_SETS
    from dihydro.training.recipes import RECIPES

    def is_recipe(word: str) -> bool:
        return word in RECIPES or word.lower().endswith(".toml")

    strays = [word for word in data if is_recipe(word) and word not in DATA_SETS]
    data, recipes = [word for word in data if word not in strays], recipes + strays
    if data or paired:
        return data, recipes
    later = recipes[1:]
    # dhu-pred names both a recipe and a data set, so it is DATA only if nothing else can be.
    data = [word for word in later if not is_recipe(word)] or [w for w in later if w in DATA_SETS][:1]
    for word in data:
        later.remove(word)
    return data, recipes[:1] + later
