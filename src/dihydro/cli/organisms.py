"""`dihydro organisms`: which organism has which D, and why."""

from typing import Annotated

import typer

from dihydro.cli.common import Alphabet, Output, Threads, emit, input_bytes, note, progress
from dihydro.cli.predict import (
    Annotation,
    AnyInputs,
    Enzymes,
    InputsFrom,
    Lineage,
    ModelName,
    OrganismFrom,
    SkipBadInputs,
    Strand,
    all_inputs,
    files_among,
    save_report,
)  # fmt: skip


def organisms(
    inputs: AnyInputs = None,
    output: Output = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="NAME", help="tsv, csv, jsonl, parquet or html, whatever the extension."
        ),
    ] = None,
    organism_from: OrganismFrom = None,
    inputs_from: InputsFrom = None,
    skip_bad_inputs: SkipBadInputs = False,
    enzymes: Enzymes = None,
    model: ModelName = "default",
    lineage: Lineage = "auto",
    strand: Strand = "both",
    annotation: Annotation = None,
    alphabet: Alphabet = "auto",
    threads: Threads = None,
) -> None:
    """Give each organism's lineage, its Dus enzymes and its D at each position."""
    from dihydro.formats.output.writers import format_of
    from dihydro.prediction.options import Options
    from dihydro.prediction.runs import Prediction

    options = Options(
        lineage, strand=strand, annotation=annotation, threads=threads, organism_from=organism_from,
        skip_bad_inputs=skip_bad_inputs, enzymes=enzymes,
    )  # fmt: skip
    run, inputs = Prediction(model, options), all_inputs(inputs, inputs_from)
    protected = [*inputs, *files_among(annotation, model, inputs_from)]
    with progress("Reading organisms", input_bytes(inputs)) as advance:
        batches = run.read(inputs, alphabet, advance)
        if format_of(output, format) == "html":
            save_report(run, model, inputs, alphabet, batches, output, protected)
        else:
            emit(run.organisms(batches), output, format, protected)
    for line in [run.summary.headline(), *run.summary.notes()]:  # the table itself gives the verdicts
        note(line)
