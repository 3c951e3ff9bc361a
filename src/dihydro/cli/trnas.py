"""`dihydro trnas`: find tRNAs and give their bases Sprinzl numbers."""

from typing import Annotated

import typer

from dihydro.cli.common import Alphabet, Output, Threads, emit, input_bytes, note, progress
from dihydro.cli.predict import (
    Annotation,
    AnyInputs,
    InputsFrom,
    Lineage,
    OrganismFrom,
    SkipBadInputs,
    Strand,
    all_inputs,
    files_among,
)
from dihydro.errors import UsageError


def trnas(
    inputs: AnyInputs = None,
    output: Output = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="tsv, csv, jsonl, parquet, bed, gff3 or fasta, whatever the extension.",
        ),
    ] = None,
    per_base: Annotated[
        bool,
        typer.Option("--per-base", help="A row for each base of each mature tRNA, with its score and call."),
    ] = False,
    lineage: Lineage = "auto",
    organism_from: OrganismFrom = None,
    inputs_from: InputsFrom = None,
    skip_bad_inputs: SkipBadInputs = False,
    strand: Strand = "both",
    annotation: Annotation = None,
    alphabet: Alphabet = "auto",
    threads: Threads = None,
) -> None:
    """Find tRNAs, fold them and give each base its Sprinzl number."""
    from dihydro.formats.output.writers import format_of
    from dihydro.prediction.options import Options
    from dihydro.prediction.runs import Prediction, TrnaSearch

    options = Options(
        lineage, strand=strand, annotation=annotation, threads=threads, organism_from=organism_from,
        skip_bad_inputs=skip_bad_inputs,
    )  # fmt: skip
    written_as, inputs = format_of(output, format), all_inputs(inputs, inputs_from)
    if per_base and written_as in ("bed", "gff3", "fasta", "html"):
        raise UsageError(
            f"the table of bases cannot be written as {written_as}; choose tsv, csv, jsonl or parquet"
        )
    run = Prediction("default", options) if per_base else TrnaSearch(options)
    tabulate = run.fasta if written_as == "fasta" else run.trnas
    with progress("Searching", input_bytes(inputs)) as advance:
        batches = run.read(inputs, alphabet, advance)
        emit(tabulate(batches), output, format, [*inputs, *files_among(annotation, inputs_from)])
    for line in run.summary.lines():
        note(line)
