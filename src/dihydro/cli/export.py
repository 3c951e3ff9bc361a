"""`dihydro data export` and `dihydro data folds`: the tables that a model trained elsewhere needs."""

from pathlib import Path
from typing import Annotated

import typer

from dihydro.cli.common import Output, Seed, announce_compiling, emit, note
from dihydro.cli.labelled_data import (
    Also,
    Data,
    Folds,
    Negative,
    Positive,
    Protocol,
    described,
    files_among,
    read_data,
)
from dihydro.errors import UsageError


def export(
    data: Data = None,
    positive: Positive = None,
    negative: Negative = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A .tsv or .csv file, compressed or not."),
    ] = None,
) -> None:
    """Write data sets as one table, which train reads back."""
    from dihydro.formats.output.files import check_output
    from dihydro.formats.output.writers import format_of, write_table
    from dihydro.training.datasets.export import as_cells, as_table

    inputs, format = files_among([*(data or []), positive, negative]), format_of(output, None)
    check_output(output, inputs)
    if format not in ("tsv", "csv"):
        raise UsageError(f"train could not read {format} back; name a .tsv or .csv file")
    sites = read_data(data, positive, negative)
    table = as_cells(as_table(sites))
    write_table([table], output, format, inputs)
    note(f"Wrote {described(sites)}.")
    if renamed := sum(new != old for new, old in zip(table["id"], sites.batch.ids, strict=True)):
        note(f"Ids that had occurred before were numbered _2, _3 and so on: {renamed:,} of them.")
    if credit := "; ".join(sites.credits):
        note(f"Credit: {credit}.")


def folds(
    data: Data = None,
    positive: Positive = None,
    negative: Negative = None,
    also: Also = None,
    protocol: Protocol = None,
    count: Folds = None,
    seed: Seed = 0,
    output: Output = None,
) -> None:
    """Write the fold of each site, as evaluate assigns it."""
    from dihydro.formats.output.files import check_output
    from dihydro.training.evaluation import make_split
    from dihydro.training.splits.table import folds_table

    announce_compiling()
    inputs = files_among([*(data or []), *(also or []), positive, negative])
    check_output(output, inputs)
    sites, more = read_data(data, positive, negative), read_data(also) if also else None
    split = make_split(sites, protocol, also=more, folds=count, seed=seed)
    emit([folds_table(split)], output, None, inputs)
    note(f"{len(split.tested):,} sites are tested in {len(split):,} folds, by the protocol {split.protocol}.")
    if split.withheld:
        note("To match the recipes, do not train a fold on the rows that list it under withheld_from.")
