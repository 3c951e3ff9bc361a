"""`dihydro evaluate`: compare recipes on sites that they did not learn from."""

from pathlib import Path
from typing import Annotated

import typer

from dihydro.cli.common import Seed, Threads, announce_compiling, emit, note, progress
from dihydro.cli.train import Negative, Positive, read_data
from dihydro.errors import UsageError

Folder = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the tables, figures and report.")
]


def evaluate(
    recipe: Annotated[
        list[str],
        typer.Option(
            metavar="NAME|FILE...",
            help="One or more of: a TOML file, trna, window, irnad-xgboost, dhu-pred, irnad, feng, "
            "dhupredet, position-rule.",
        ),
    ],
    output: Folder,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="DATA", help="Labelled sites, as for `dihydro train`.", show_default=False),
    ] = None,
    positive: Positive = None,
    negative: Negative = None,
    protocol: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="family (the default) keeps similar sequences in one fold, and genus each genus. kfold and "
            "jackknife disregard similarity.",
        ),
    ] = None,
    folds: Annotated[int | None, typer.Option(metavar="N", help="The number of folds.  [default: 5]")] = None,
    test: Annotated[
        str | None, typer.Option(metavar="DATA", help="Train once and score these sites, instead of folds.")
    ] = None,
    lineage: Annotated[
        str,
        typer.Option(
            metavar="auto|given", help="given tells a recipe the lineage of each sequence it scores."
        ),
    ] = "auto",
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Measure and compare recipes on held-out sites."""
    import polars as pl

    from dihydro.report.evaluation import FILES, notes, write_evaluation
    from dihydro.report.folder import check_names
    from dihydro.training import evaluation
    from dihydro.training.recipes import check_choice

    announce_compiling()
    check_choice("lineage", lineage, ("auto", "given"))
    data, more = _data_and_recipes(words or [], positive is None and negative is None)
    recipes = evaluation.load_recipes([*recipe, *more])
    inputs = [name for name in (data, positive, negative, test, *recipe, *more) if name]
    check_names(output, FILES, inputs)
    sites, test_sites = read_data(data, positive, negative), read_data(test, None, None) if test else None
    with progress("Fitting") as advance:
        result = evaluation.evaluate(
            sites,
            recipes,
            protocol,
            test=test_sites,
            folds=folds,
            seed=seed,
            lineage_given=lineage == "given",
            threads=threads,
            progress=advance,
        )
    write_evaluation(result, output, inputs)
    headline = pl.col("sn", "sp", "acc", "mcc", "mcc_low", "mcc_high", "auc", "auprc").round(3)
    emit([result.metrics.select("recipe", "protocol", "n", headline)], None, None)
    for remark in notes(result):
        note(remark)
    note(f"The report is {output / 'report.html'}.")


def _data_and_recipes(words: list[str], wants_data: bool) -> tuple[str | None, list[str]]:
    """The parser gives `--recipe` one name, and leaves any others among the arguments with DATA."""
    from dihydro.training.datasets import DATA_SETS
    from dihydro.training.recipes import RECIPES

    others = [word for word in words if word not in RECIPES and not word.lower().endswith(".toml")]
    if not wants_data and others and Path(others[0]).exists():
        raise UsageError("give either DATA, or both --positive and --negative")
    if not wants_data or not words:
        return None, words
    data_sets = [word for word in words if word in DATA_SETS]  # dhu-pred names a recipe too
    index = words.index((others or data_sets or words)[0])
    return words[index], words[:index] + words[index + 1 :]
