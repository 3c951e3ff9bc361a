"""`dihydro train`: fit a recipe to labelled data and save the model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dihydro.cli.common import Seed, announce_compiling, note

if TYPE_CHECKING:
    from dihydro.training.datasets.labelled_sites import Dataset

Data = Annotated[
    str | None,
    typer.Argument(
        metavar="DATA",
        help="A named data set (see `dihydro data list`), a table of windows (sequence, label) or of "
        "molecules (sequence, d_positions), or a MODOMICS FASTA.",
        show_default=False,
    ),
]
Positive = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Instead of DATA: windows centred on a D.")
]
Negative = Annotated[
    Path | None, typer.Option(metavar="FILE", help="With --positive: windows centred on a U.")
]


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
    from dihydro.models.file import save_model
    from dihydro.training import fitting
    from dihydro.training.datasets import DATA_SETS
    from dihydro.training.recipes import RECIPES, load_recipe

    announce_compiling()
    inputs = [
        name for name in (data, recipe, positive, negative) if name and name not in [*DATA_SETS, *RECIPES]
    ]
    check_output(output, inputs)
    steps = load_recipe(recipe)
    sites = read_data(data, positive, negative)
    model = fitting.train(sites, steps, seed)
    save_model(model, output, inputs)
    if steps.kind == "windows" and model.window < (wanted := steps.window_length()):
        note(f"The data's windows are short, so the model sees {model.window} bases, not {wanted}.")
    d = int(sites.labels.sum())
    note(f"Trained {steps.name} on {d:,} D and {len(sites) - d:,} non-D sites of {sites.name}.")


def read_data(data: str | None, positive: Path | None, negative: Path | None) -> "Dataset":
    """Load DATA, and say what was odd about it."""
    from dihydro.formats.read_summary import ReadSummary
    from dihydro.training.datasets import load_data

    summary = ReadSummary()
    sites = load_data(data, positive=positive, negative=negative, summary=summary)
    for remark in summary.notes():
        note(remark)
    return sites
