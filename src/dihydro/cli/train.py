"""`dihydro train`: fit a recipe to labelled data and save the model."""

from pathlib import Path
from typing import Annotated

import typer

from dihydro.cli.common import Seed, announce_compiling, note, progress
from dihydro.cli.labelled_data import Data, Negative, Positive, described, files_among, read_data


def train(
    recipe: Annotated[
        str,
        typer.Option(
            metavar="NAME|FILE",
            help="A TOML file, or trna, window, irnad-xgboost, dhu-pred, irnad, feng, dhupredet or "
            "position-rule.",
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    data: Data = None,
    positive: Positive = None,
    negative: Negative = None,
    seed: Seed = 0,
) -> None:
    """Train a model on labelled sites."""
    from dihydro.formats.output.files import check_output
    from dihydro.lineages import LINEAGES
    from dihydro.models.file import save_model
    from dihydro.training import fitting
    from dihydro.training.recipes import load_recipe

    announce_compiling()
    inputs = files_among([*(data or []), recipe, positive, negative])
    check_output(output, inputs)
    steps = load_recipe(recipe)
    sites = read_data(fitting.with_gene_data(data, steps), positive, negative)
    note(f"Training {steps.name} on {described(sites)}.")
    with progress("Fitting") as advance:
        model = fitting.train(sites, steps, seed, progress=advance)
    save_model(model, output, inputs)
    if steps.kind == "windows" and model.window < (wanted := steps.window_length()):
        note(f"The data's windows are short, so the model sees {model.window} bases, not {wanted}.")
    if steps.kind == "trna" and not set(LINEAGES) <= set(sites.lineage):
        known = ", ".join(lineage for lineage in LINEAGES if lineage in sites.lineage) or "none"
        note(
            f"The model knows only the lineages of these data ({known}), and takes any tRNA for one of them. "
            "For a model of all tRNAs, name whole-trna and more-trna beside your data."
        )
    note(f"The model is {output}.")
