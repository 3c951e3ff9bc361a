"""`dihydro predict`: which uridines are D."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dihydro.cli.common import INPUTS, Alphabet, Centre, Output, Threads, emit, input_bytes, note, progress
from dihydro.errors import UsageError
from dihydro.lineages import LINEAGES

if TYPE_CHECKING:
    from dihydro.prediction.runs import Prediction
    from dihydro.sequences import Batch

Lineage = Annotated[
    str,
    typer.Option(
        "--lineage",
        metavar="NAME",
        help=f"auto infers it from all the tRNAs of an organism, and each from every tRNA alone. Or name it: "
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
AnyInputs = Annotated[list[Path] | None, INPUTS]  # none are needed beside --inputs-from
InputsFrom = Annotated[
    Path | None,
    typer.Option("--inputs-from", metavar="FILE", help="Also read the files listed here, one a line."),
]
SkipBadInputs = Annotated[
    bool, typer.Option("--skip-bad-inputs", help="Go on past a file that cannot be read, and say why.")
]
OrganismFrom = Annotated[
    str | None,
    typer.Option(
        "--organism-from",
        metavar="REGEX",
        help="Pick each record's organism out of its header: the first group, or else the whole match.",
    ),
]
Enzymes = Annotated[
    list[str] | None,
    typer.Option(
        "--enzymes",
        metavar="DusA,DusB|none",
        help="All the Dus enzymes that the bacterium has, in place of those read from its genome or guessed.",
    ),
]


def all_inputs(inputs: list[Path] | None, inputs_from: Path | None) -> list[Path]:
    if inputs_from is None:
        if not inputs:
            raise UsageError("name at least one input file, or - for standard input")
        return inputs
    from dihydro.formats.sources import read_input_list

    return [*(inputs or []), *read_input_list(inputs_from)]


def save_report(
    run: "Prediction", model: str, inputs: list[Path], alphabet: str, batches: Iterable["Batch"], *where: Any
) -> None:
    """`where` is the output, and the files that it may not replace."""
    from dihydro.report.sites import SiteReport

    names = ["standard input" if str(path) == "-" else path.name for path in inputs]
    SiteReport(run, Path(model).name, names, alphabet).save(batches, *where)


def files_among(*options: Path | str | None) -> list[Path]:
    """Those of the options that name files, which no output may replace."""
    return [Path(value) for value in options if value and Path(value).is_file()]


def predict(
    inputs: AnyInputs = None,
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
    context: Annotated[
        list[str] | None,
        typer.Option(
            "--context",
            metavar="NAME[,NAME...]",
            help="List only the sites in trna, fragment, pseudogene or other.",
        ),
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(
            "--without", metavar="ENZYME[,ENZYME...]", help="The map in a knock-out, such as of Dus2."
        ),
    ] = None,
    enzymes: Enzymes = None,
    organism_from: OrganismFrom = None,
    inputs_from: InputsFrom = None,
    skip_bad_inputs: SkipBadInputs = False,
    strand: Strand = "both",
    annotation: Annotation = None,
    alphabet: Alphabet = "auto",
    threads: Threads = None,
) -> None:
    """List the uridines that are called dihydrouridine (D)."""
    from dihydro.formats.output.writers import format_of
    from dihydro.prediction.options import Options
    from dihydro.prediction.runs import Prediction

    options = Options(
        lineage, all_sites, min_score, top, centre, strand, annotation, threads, organism_from,
        skip_bad_inputs, without or (), enzymes, context,
    )  # fmt: skip
    run, inputs = Prediction(model, options), all_inputs(inputs, inputs_from)
    protected = [*inputs, *files_among(annotation, model, inputs_from)]
    written_as = format_of(output, format)
    if written_as == "fasta" and (all_sites or min_score is not None or top or centre or context):
        raise UsageError("FASTA shows whole tRNAs with their calls, so leave out the choice of sites to list")
    with progress("Predicting", input_bytes(inputs)) as advance:
        batches = run.read(inputs, alphabet, advance)
        if written_as == "html":
            save_report(run, model, inputs, alphabet, batches, output, protected)
        else:
            tables = run.fasta(batches) if written_as == "fasta" else run.listed(run.results(batches))
            emit(tables, output, format, protected)
    for line in run.summary.lines():
        note(line)
