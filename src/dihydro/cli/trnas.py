"""`dihydro trnas`: find tRNAs and give their bases Sprinzl numbers."""

from typing import Annotated

import typer

from dihydro.cli.common import Alphabet, Inputs, Output, Threads, emit, input_bytes, note, progress
from dihydro.cli.predict import Annotation, Lineage, Strand


def trnas(
    inputs: Inputs,
    output: Output = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="tsv, csv, jsonl, parquet, bed, gff3 or fasta, whatever the extension.",
        ),
    ] = None,
    lineage: Lineage = "auto",
    strand: Strand = "both",
    annotation: Annotation = None,
    alphabet: Alphabet = "auto",
    threads: Threads = None,
) -> None:
    """Find tRNAs, fold them and give each base its Sprinzl number."""
    from dihydro.formats.output.writers import format_of
    from dihydro.prediction.options import Options
    from dihydro.prediction.runs import TrnaSearch

    search = TrnaSearch(Options(lineage, strand=strand, annotation=annotation, threads=threads))
    tabulate = search.fasta if format_of(output, format) == "fasta" else search.tables
    with progress("Searching", input_bytes(inputs)) as advance:
        batches = search.read(inputs, alphabet, advance)
        emit(tabulate(batches), output, format, [*inputs, *filter(None, [annotation])])
    for line in search.summary.lines():
        note(line)
