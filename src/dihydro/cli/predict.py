"""`dihydro predict`: which uridines are D."""

from pathlib import Path
from typing import Annotated

import typer

from dihydro.cli.common import Alphabet, Centre, Inputs, Output, Threads, emit, input_bytes, note, progress
from dihydro.lineages import LINEAGES

Lineage = Annotated[
    str,
    typer.Option(
        "--lineage",
        metavar="NAME",
        help=f"{', '.join(LINEAGES)}; auto infers it for each tRNA. Under eukaryote the compartment is "
        "still inferred.",
    ),
]
Strand = Annotated[str, typer.Option("--strand", metavar="both|forward", help="Where tRNA genes are sought.")]
Annotation = Annotated[
    Path | None,
    typer.Option(
        "--annotation",
        metavar="FILE",
        help="Use these tRNA genes (GFF3, BED or tRNAscan-SE) instead of searching.",
    ),
]


def predict(
    inputs: Inputs,
    output: Output = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="tsv, csv, jsonl, parquet, bed, gff3 or html, whatever the extension.",
        ),
    ] = None,
    model: Annotated[
        str,
        typer.Option("--model", metavar="NAME|FILE", help="default, irnad-xgboost, dhu-pred or your own."),
    ] = "default",
    lineage: Lineage = "auto",
    all_sites: Annotated[bool, typer.Option("--all", help="List every uridine.")] = False,
    min_score: Annotated[
        float | None, typer.Option("--min-score", metavar="P", help="List uridines that score at least P.")
    ] = None,
    top: Annotated[int | None, typer.Option("--top", metavar="N", help="List the N highest scores.")] = None,
    centre: Centre = False,
    strand: Strand = "both",
    annotation: Annotation = None,
    alphabet: Alphabet = "auto",
    threads: Threads = None,
) -> None:
    """List the uridines that are called dihydrouridine (D)."""
    from dihydro.formats.output.writers import format_of
    from dihydro.formats.reader import read_sequences
    from dihydro.prediction.options import Options
    from dihydro.prediction.runs import Prediction

    run = Prediction(model, Options(lineage, all_sites, min_score, top, centre, strand, annotation, threads))
    protected = [*inputs, *filter(None, [annotation, Path(model) if Path(model).is_file() else None])]
    with progress("Predicting", input_bytes(inputs)) as advance:
        batches = read_sequences(inputs, alphabet=alphabet, summary=run.summary.read, progress=advance)
        if format_of(output, format) == "html":
            from dihydro.report.sites import SiteReport

            names = ["standard input" if str(path) == "-" else path.name for path in inputs]
            SiteReport(run, Path(model).name, names, alphabet).save(batches, output, protected)
        else:
            emit(run.listed(run.results(batches)), output, format, protected)
    for line in [run.summary.headline(), *run.summary.notes()]:
        note(line)
