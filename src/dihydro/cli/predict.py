"""`dihydro predict`: which uridines are D."""

from pathlib import Path
from typing import Annotated

import typer

from dihydro.cli.common import Alphabet, Centre, Inputs, Output, Threads, emit, input_bytes, note, progress
from dihydro.errors import UsageError
from dihydro.lineages import LINEAGES

Lineage = Annotated[
    str,
    typer.Option(
        "--lineage",
        metavar="NAME",
        help=f"auto infers it from all the tRNAs of a file, and each from every tRNA alone. Or name it: "
        f"{', '.join(LINEAGES)} or cytosol. Under eukaryote the compartment is still inferred.",
    ),
]
ModelName = Annotated[
    str, typer.Option("--model", metavar="NAME|FILE", help="default, irnad-xgboost, dhu-pred or your own.")
]
Strand = Annotated[str, typer.Option("--strand", metavar="both|forward", help="Where tRNA genes are sought.")]
Annotation = Annotated[
    Path | None,
    typer.Option(
        "--annotation",
        metavar="FILE",
        help="Use these tRNA genes (GFF3, BED, GenBank, tRNAscan-SE or ARAGORN) instead of searching.",
    ),
]


def files_among(annotation: Path | None, model: str) -> list[Path]:
    """Those of the options that name files, which no output may replace."""
    return [path for path in (annotation, Path(model)) if path and path.is_file()]


def predict(
    inputs: Inputs,
    output: Output = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="tsv, csv, jsonl, parquet, bed, gff3, fasta or html, whatever the extension.",
        ),
    ] = None,
    model: ModelName = "default",
    lineage: Lineage = "auto",
    all_sites: Annotated[bool, typer.Option("--all", help="List every uridine.")] = False,
    min_score: Annotated[
        float | None, typer.Option("--min-score", metavar="P", help="List uridines that score at least P.")
    ] = None,
    top: Annotated[int | None, typer.Option("--top", metavar="N", help="List the N highest scores.")] = None,
    centre: Centre = False,
    without: Annotated[
        list[str] | None,
        typer.Option(
            "--without", metavar="ENZYME[,ENZYME...]", help="The map in a knock-out, such as of Dus2."
        ),
    ] = None,
    strand: Strand = "both",
    annotation: Annotation = None,
    alphabet: Alphabet = "auto",
    threads: Threads = None,
) -> None:
    """List the uridines that are called dihydrouridine (D)."""
    from dihydro.formats.output.writers import format_of
    from dihydro.prediction.options import Options
    from dihydro.prediction.runs import Prediction

    options = Options(lineage, all_sites, min_score, top, centre, strand, annotation, threads, without or ())
    run = Prediction(model, options)
    protected = [*inputs, *files_among(annotation, model)]
    written_as = format_of(output, format)
    if written_as == "fasta" and (all_sites or min_score is not None or top or centre):
        raise UsageError("FASTA shows whole tRNAs with their calls, so leave out the choice of sites to list")
    with progress("Predicting", input_bytes(inputs)) as advance:
        batches = run.read(inputs, alphabet, advance)
        if written_as == "html":
            from dihydro.report.sites import SiteReport

            names = ["standard input" if str(path) == "-" else path.name for path in inputs]
            SiteReport(run, Path(model).name, names, alphabet).save(batches, output, protected)
        else:
            tables = run.fasta(batches) if written_as == "fasta" else run.listed(run.results(batches))
            emit(tables, output, format, protected)
    for line in run.summary.lines():
        note(line)
