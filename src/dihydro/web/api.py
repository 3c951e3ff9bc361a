"""The HTTP API. A request has its options in the address and its sequences in the body, and gets a table."""

import io
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import polars as pl
from flask import Blueprint, Response, request

from dihydro.errors import UsageError
from dihydro.formats.output.cells import public
from dihydro.formats.output.writers import write_stream
from dihydro.prediction.runs import Prediction, TrnaSearch
from dihydro.web.connection import abandoned
from dihydro.web.jobs import Job
from dihydro.web.limits import whole_table
from dihydro.web.uploads import FIELDS, Uploads

api = Blueprint("api", __name__, url_prefix="/api")


class Kind(NamedTuple):
    """How to convert an option's text, and the words that tell the user what it must be."""

    convert: Callable[[str], Any]
    words: str


_SWITCHES = {"": True, "1": True, "true": True, "0": False, "false": False}
_SWITCH = Kind(lambda text: _SWITCHES[text.lower()], "true or false")
_WORD = Kind(lambda text: text[:100], "text")  # cut short, because an error may quote it
_TEXT = Kind(str, "text")

_SHARED = dict.fromkeys(("lineage", "strand", "alphabet", "format"), _WORD)
_SCORING = dict.fromkeys(("model", "enzymes"), _WORD)
_MANY_ORGANISMS = {"organism_from": _TEXT, "skip_bad_inputs": _SWITCH}
_TRNAS = _SHARED | _MANY_ORGANISMS | {"per_base": _SWITCH}
_ORGANISMS = _SHARED | _SCORING | _MANY_ORGANISMS
_PREDICT = _ORGANISMS | {
    "all": _SWITCH,
    "min_score": Kind(float, "a number"),
    "top": Kind(int, "a whole number"),
    "centre": _SWITCH,
    "context": _WORD,
    "without": _WORD,
}
_VARIANTS = _SHARED | _SCORING | {"change": _TEXT, "saturate": _SWITCH, "per_sample": _SWITCH}
_LISTS = ("without", "enzymes", "context", "change")  # these may be given more than once

_TABLE_FORMATS = ("json", "tsv", "csv")
_SEQUENCE_FIELDS = ("file", "annotation")


@api.post("/predict")
def predict() -> Response:
    options = _options(_PREDICT)
    format = _format(options, (*_TABLE_FORMATS, "bed", "gff3", "fasta"))
    job = Job(_uploads(_SEQUENCE_FIELDS), abandoned(), all_sites=options.pop("all", False), **options)
    run = Prediction(job.model, job.options)
    batches = job.while_wanted(job.read(run.summary.read))
    if format == "fasta":
        table = pl.concat(job.while_wanted(run.fasta(batches)))
    else:
        table = whole_table(run.listed(job.while_wanted(run.results(batches))))
    return _answer("sites", table, format)


@api.post("/organisms")
def organisms() -> Response:
    options = _options(_ORGANISMS)
    format = _format(options, _TABLE_FORMATS)
    job = Job(_uploads(_SEQUENCE_FIELDS), abandoned(), **options)
    run = Prediction(job.model, job.options)
    table = whole_table(run.organisms(job.while_wanted(job.read(run.summary.read))))
    return _answer("organisms", table, format)


@api.post("/trnas")
def trnas() -> Response:
    options = _options(_TRNAS)
    format, per_base = _format(options, _TABLE_FORMATS), options.pop("per_base", False)
    job = Job(_uploads(_SEQUENCE_FIELDS), abandoned(), **options)
    run = Prediction(job.model, job.options) if per_base else TrnaSearch(job.options)
    batches = job.while_wanted(job.read(run.summary.read))
    if isinstance(run, Prediction):
        return _answer("bases", job.bases_table(run, run.scored(batches)), format)
    return _answer("trnas", whole_table(job.while_wanted(run.trnas(batches))), format)


@api.post("/variants")
def variants() -> Response:
    options = _options(_VARIANTS)
    format = _format(options, _TABLE_FORMATS)
    asked = {name: options.pop(name) for name in ("change", "saturate", "per_sample") if name in options}
    job = Job(_uploads(FIELDS), abandoned(), **options)
    run = job.variant_run(**asked)
    effects = run.effects(job.while_wanted(job.read(run.summary.read)))
    return _answer("variants", job.effects_table(run, (each.table for each in effects)), format)


def _options(kinds: dict[str, Kind]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for spelled, text in request.args.items(multi=True):
        name = spelled.replace("-", "_")
        if name not in kinds:
            raise UsageError(f"unknown option {spelled[:40]!r}; choose from {', '.join(kinds)}")
        if name in values and name not in _LISTS:
            raise UsageError(f"{name} is given twice; give it once")
        try:
            value = kinds[name].convert(text)
        except (ValueError, KeyError):
            raise UsageError(f"{name} must be {kinds[name].words}, not {text[:40]!r}") from None
        values[name] = f"{values[name]}, {value}" if name in values else value
    return values


def _format(options: dict[str, Any], formats: Collection[str]) -> str:
    if (format := options.pop("format", "json")) not in formats:
        raise UsageError(f"unknown format {format!r}; choose from {', '.join(formats)}")
    return format


def _uploads(fields: Collection[str]) -> Uploads:
    if request.mimetype != "multipart/form-data":
        uploads = Uploads()
        uploads.add_text(request.get_data(), "the request")
        return uploads
    uploads = Uploads.of_form(request.files)
    if request.form or set(request.files) - set(fields) or not uploads.inputs:
        raise UsageError(
            f"a form holds only files, named {' or '.join(fields)}, with the sequences in file; "
            "put the options in the address"
        )
    return uploads


def _answer(key: str, table: pl.DataFrame, format: str) -> Response:
    if format == "json":
        return Response(f'{{"{key}":{public(table).write_json()}}}\n', mimetype="application/json")
    file = io.BytesIO()
    write_stream([table], file, format)
    return Response(file.getvalue(), mimetype="text/plain")
