"""A table of sites or of effects, as HTML that the report's script sorts, searches and saves."""

from typing import Any, NamedTuple

import polars as pl
from markupsafe import Markup, escape

from dihydro.drawing.svg import shorten
from dihydro.formats.output.cells import public
from dihydro.formats.output.places import isoacceptor
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.report.html import render
from dihydro.report.inputs import InputNames

LONGEST_TEXT = 200

_HEADINGS = {
    "sequence_id": "Sequence",
    "_isoacceptor": "tRNA",
    "_knocked_out": "Knocked out",
    "variant_sprinzl": "Change at (Sprinzl)",
    "ref_score": "Before",
    "alt_score": "After",
    "delta": "Change",
    "mature_position": "Mature position",
    "source": "File",
    "called_by": "Called by",
    "allele_fraction": "Allele fraction",
}
_USERS_TEXT = ("sequence_id", "variant", "gene", "source", "organism", "filter", "sample")
_NO_SCORES = ("delta", "allele_fraction")  # the only floats that are no scores
# A phone shows the first columns without scrolling. Those not named here, such as scores, stand at None.
_ORDER = (
    "variant", "sequence_id", "position", "_isoacceptor", "sprinzl", "effect", "allele_fraction",
    "sample", "genotype", "carriers", "filter", None, "enzyme", "variant_sprinzl", "lineage", "gene",
    "strand", "context", "mature_position", "organism", "source",
)  # fmt: skip
# These are searched or saved, but not shown. A variant's name says where it lies and what it changes.
_HIDDEN = ("trna", "isotype", "ref", "alt", "variant_position", "_enzyme", "_words")
# Values that need no column while every row has them.
_USUAL = {"context": "trna", "strand": "+"}
_OFTEN_ALIKE = {
    "gene": "sequence_id",
    "trna": "_isoacceptor",
    "mature_position": "position",
    "organism": "source",
}
_STRESSED = {"call": ("D",), "effect": ("lost", "gained", "unfolded")}


class Column(NamedTuple):
    name: str
    heading: str
    hidden: bool


def draw_table(frame: pl.DataFrame, names: InputNames, noun: str, left_out: str = "") -> Markup:
    """`left_out` says which rows are missing. Columns whose names begin with _ are not saved."""
    if frame.is_empty():
        return Markup()
    saved = public(frame).columns
    frame = _with_short_names(frame.with_columns(_isoacceptor=isoacceptor(frame)), names)
    hidden = {*_HIDDEN, "sequence_id"} if "variant" in frame else _HIDDEN
    implied = _implied(frame)
    written = sorted(set(frame.columns) - set(implied), key=lambda name: _place(name, frame))
    columns = [Column(name, _heading(frame[name]), name in hidden) for name in written]
    rows = zip(*(_cells(frame[column.name], column) for column in columns), strict=True)
    html = render(
        "report/table.html",
        columns=columns,
        rows=Markup("".join(f"<tr>{''.join(cells)}</tr>\n" for cells in rows)),
        described={"saved": saved, "usersText": _USERS_TEXT, "implied": implied},
        noun=noun,
        left_out=left_out,
    )
    return Markup(html)


def _with_short_names(frame: pl.DataFrame, names: InputNames) -> pl.DataFrame:
    """The files and organisms as the rest of the report calls them."""
    if "organism" in frame:
        origins = frame.select("organism", "source").rows()
        name_of = {origin: origin[0] and names.organism(*origin) for origin in set(origins)}
        frame = frame.with_columns(organism=pl.Series(list(map(name_of.get, origins)), dtype=pl.String))
    if "source" in frame:
        files = {source: names.of(source) for source in frame["source"].unique()}
        frame = frame.with_columns(source=pl.Series(list(map(files.get, frame["source"])), dtype=pl.String))
    return frame


def _implied(frame: pl.DataFrame) -> dict[str, dict[str, Any]]:
    """The columns that tell nothing, each with its one `value` or the column that it is `like`."""
    implied: dict[str, dict[str, Any]] = {}
    for column in frame:
        value = column[0]
        is_usual = column.name in ("source", "organism") or value in (None, _USUAL.get(column.name))
        if is_usual and column.n_unique() == 1:
            implied[column.name] = {"value": value or ""}
    for name, other in _OFTEN_ALIKE.items():
        if name in frame and frame[name].equals(frame[other]):
            implied.setdefault(name, {"like": other})
    return implied


def _place(name: str, frame: pl.DataFrame) -> tuple[int, int]:
    return _ORDER.index(name if name in _ORDER else None), frame.get_column_index(name)


def _heading(column: pl.Series) -> str:
    """A model's name, as the heading of its scores, stays as it is."""
    known = column.name in _ORDER or column.name in ("score", "call")
    return _HEADINGS.get(column.name, column.name.capitalize() if known else column.name)


def _cells(values: pl.Series, column: Column) -> list[str]:
    """Values repeat, so each is written once."""
    cell_of = {value: _cell(value, column) for value in values.unique()}
    return [cell_of[value] for value in values.to_list()]


def _cell(value: object, column: Column) -> str:
    if column.name == "_words":
        return f"<td hidden>{escape(value)}"
    words = "" if value is None else escape(shorten(str(value), LONGEST_TEXT))
    if column.hidden:
        return f"<td hidden>{words}"
    if column.name == "variant":
        return f"<td class=variant>{words}"
    if column.name in _USERS_TEXT:
        return f"<td class=id><bdi>{words}</bdi>"
    if isinstance(value, float):
        stressed = value >= CALL_THRESHOLD and column.name not in _NO_SCORES
    else:
        stressed = value in _STRESSED.get(column.name, ())
    return f"<td class=d>{words}" if stressed else f"<td>{words}"
