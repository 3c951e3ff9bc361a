"""The library's calls: sources in, whole results out, and the summary's notes as warnings."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import polars as pl

from dihydro.formats.reader import read_sequences
from dihydro.formats.sources import read_input_list
from dihydro.models.protocol import Model
from dihydro.prediction.numbered import Trnas, trnas_of
from dihydro.prediction.options import Options, Words
from dihydro.prediction.runs import Prediction, TrnaSearch

if TYPE_CHECKING:
    import pandas as pd


def predict(
    source: Any = (),
    *,
    model: str | Path | Model = "default",
    lineage: str = "auto",
    all_sites: bool = False,
    min_score: float | None = None,
    top: int | None = None,
    centre: bool = False,
    context: Words | None = None,
    strand: str = "both",
    annotation: str | Path | None = None,
    alphabet: str = "auto",
    threads: int | None = None,
    without: Words = (),
    enzymes: Words | None = None,
    organism_from: str | None = None,
    inputs_from: str | Path | None = None,
    skip_bad_inputs: bool = False,
) -> pl.DataFrame:
    """The uridines of `source` that are called D, with the columns of `dihydro predict`.

    `source` is a path, a sequence, a mapping from ids to sequences, Biopython records, a data frame or
    series, or a list of those. `inputs_from` is a file that lists more paths. To list other uridines give one
    of `all_sites`, `min_score`, `top` and `centre`; `context` narrows any of them, as to "trna".
    `annotation` is a file of tRNA genes to use instead of searching. `without` names enzymes to knock out.

    Each organism's lineage and enzymes are inferred, unless `lineage` and `enzymes` state them.
    `organism_from` is a regular expression that picks each record's organism out of its header.
    """
    options = Options(
        lineage, all_sites, min_score, top, centre, strand, annotation, threads, organism_from,
        skip_bad_inputs, without, enzymes, context,
    )  # fmt: skip
    run = Prediction(model, options)
    sites = pl.concat(run.listed(run.results(run.read(_with_listed(source, inputs_from), alphabet))))
    run.summary.warn()
    return sites


def find_trnas(
    source: Any = (),
    *,
    per_base: bool = False,
    lineage: str = "auto",
    strand: str = "both",
    annotation: str | Path | None = None,
    alphabet: str = "auto",
    threads: int | None = None,
    organism_from: str | None = None,
    inputs_from: str | Path | None = None,
    skip_bad_inputs: bool = False,
) -> pl.DataFrame:
    """The tRNAs of `source`, numbered, with the columns of `dihydro trnas`. A record with none has no row.

    With `per_base` there is a row for each base of each mature tRNA, with its score and call.
    """
    options = Options(
        lineage, strand=strand, annotation=annotation, threads=threads, organism_from=organism_from,
        skip_bad_inputs=skip_bad_inputs,
    )  # fmt: skip
    run = Prediction("default", options) if per_base else TrnaSearch(options)
    tables = run.trnas(run.read(_with_listed(source, inputs_from), alphabet))
    trnas = pl.concat(table.drop("^_.*$") for table in tables)
    run.summary.warn()
    return trnas


def organisms(
    source: Any = (),
    *,
    model: str | Path | Model = "default",
    lineage: str = "auto",
    strand: str = "both",
    annotation: str | Path | None = None,
    alphabet: str = "auto",
    threads: int | None = None,
    enzymes: Words | None = None,
    organism_from: str | None = None,
    inputs_from: str | Path | None = None,
    skip_bad_inputs: bool = False,
) -> pl.DataFrame:
    """Which organism of `source` has which D and why, with the columns of `dihydro organisms`.

    The arguments are those of `predict`.
    """
    options = Options(
        lineage, strand=strand, annotation=annotation, threads=threads, organism_from=organism_from,
        skip_bad_inputs=skip_bad_inputs, enzymes=enzymes,
    )  # fmt: skip
    run = Prediction(model, options)
    table = pl.concat(run.organisms(run.read(_with_listed(source, inputs_from), alphabet)))
    run.summary.warn()
    return table


def number_trnas(
    source: Any,
    *,
    model: str | Path | Model = "default",
    lineage: str = "auto",
    strand: str = "both",
    annotation: str | Path | None = None,
    alphabet: str = "auto",
    threads: int | None = None,
    without: Words = (),
    enzymes: Words | None = None,
    organism_from: str | None = None,
) -> Trnas:
    """The tRNAs and fragments that `dihydro.predict` scores in `source`, which it takes in the same forms."""
    options = Options(
        lineage, strand=strand, annotation=annotation, threads=threads, organism_from=organism_from,
        without=without, enzymes=enzymes,
    )  # fmt: skip
    run = Prediction(model, options)
    trnas = Trnas()
    for scored in run.scored(run.read(source, alphabet)):
        trnas += trnas_of(scored, np.arange(len(scored)), options.without)
    run.summary.warn()
    return trnas


def _with_listed(source: Any, inputs_from: str | Path | None) -> Any:
    return source if inputs_from is None else [source, *read_input_list(inputs_from)]


def variants(
    reference: Any,
    *,
    vcf: str | Path | IO[bytes] | None = None,
    change: str | Iterable[str] | None = None,
    saturate: bool = False,
    per_sample: bool = False,
    model: str | Path | Model = "default",
    lineage: str = "auto",
    strand: str = "both",
    annotation: str | Path | None = None,
    alphabet: str = "auto",
    threads: int | None = None,
    enzymes: Words | None = None,
) -> pl.DataFrame:
    """What each variant does to the D sites of `reference`, with the columns of `dihydro variants`.

    `reference` is any source that `predict` takes. Give one of `vcf`, `change` (a text such as "m.3243A>G",
    or a list of those) and `saturate`, which tries every substitution in every tRNA. `per_sample` gives each
    sample of a VCF that carries a variant in a tRNA its own rows.
    """
    from dihydro.prediction.variants.run import VariantRun

    options = Options(lineage, strand=strand, annotation=annotation, threads=threads, enzymes=enzymes)
    run = VariantRun(model, options, vcf=vcf, change=change, saturate=saturate, per_sample=per_sample)
    batches = read_sequences(reference, alphabet=alphabet, summary=run.summary.read)
    table = pl.concat(effects.table for effects in run.effects(batches))
    run.summary.warn()
    return table


def to_pandas(table: pl.DataFrame) -> "pd.DataFrame":
    """Any of dihydro's tables as a pandas frame. Unlike Polars' own method, this needs no PyArrow."""
    import pandas as pd

    frame = pd.DataFrame({column.name: column.to_numpy(writable=True) for column in table})
    # NumPy has no empty integer, so those columns would be left as floats.
    gappy = [column.name for column in table if column.dtype.is_integer() and column.has_nulls()]
    return frame.astype(dict.fromkeys(gappy, "Int64"))
