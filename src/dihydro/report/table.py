"""A table of sites or of effects, as HTML that the report's script sorts, searches and saves."""

from typing import Any, NamedTuple

import polars as pl
from markupsafe import Markup, escape

from dihydro.drawing.svg import shorten
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.report.html import render
from dihydro.report.inputs import InputNames
from dihydro.report.searched import enzymes_by_position

LONGEST_TEXT = 200

_HEADINGS = {
    "sequence_id": "Sequence",
    "trna": "tRNA",
    "isoacceptor": "tRNA",
    "variant_sprinzl": "Change at (Sprinzl)",
    "ref_score": "Before",
    "alt_score": "After",
    "delta": "Change",
    "mature_position": "Mature position",
    "source": "File",
    "called_by": "Called by",
    "allele_fraction": "Allele fraction",
}
_USERS_TEXT = ("sequence_id", "variant", "gene", "source", "filter", "sample")
_NO_SCORES = ("delta", "allele_fraction")  # the only floats that are no scores
# A phone shows the first columns without scrolling. Those not named here, such as scores, stand at None.
_ORDER = (
    "variant", "sequence_id", "position", "isoacceptor", "trna", "sprinzl", "effect", "allele_fraction",
    "sample", "genotype", "carriers", "filter", None, "enzyme", "variant_sprinzl", "lineage", "gene",
    "strand", "context", "mature_position", "source",
)  # fmt: skip
# Values that need no column while every row has them.
_USUAL = {"context": "trna", "strand": "+"}
_STRESSED = {"call": ("D",), "effect": ("lost", "gained", "unfolded")}


class Column(NamedTuple):
    name: str
    heading: str
    hidden: bool


def draw_table(frame: pl.DataFrame, names: InputNames, noun: str, left_out: str = "") -> Markup:
    """`left_out` says which rows are missing. `isoacceptor`, if there is one, is shown in place of `trna`."""
    if frame.is_empty():
        return Markup()
    if "source" in frame:
        files = {source: names.of(source) for source in frame["source"].unique()}
        frame = frame.with_columns(
            source=pl.Series([files[source] for source in frame["source"]], dtype=pl.String)
        )
    saved = [name for name in frame.columns if name not in ("isoacceptor", "_words")]
    # A variant's name says where it lies and what it changes. `_words` are for the search alone.
    hidden = {"sequence_id", "ref", "alt", "variant_position", "_words"} if "variant" in frame else set()
    if "enzyme" not in frame and "lineage" in frame:  # for the search alone
        sites = frame.select("lineage", "sprinzl").iter_rows()
        enzymes = [enzymes_by_position(lineage).get(label) for lineage, label in sites]
        frame = frame.with_columns(enzyme=pl.Series(enzymes, dtype=pl.String))
        hidden.add("enzyme")
    implied = _implied(frame)
    written = sorted(set(frame.columns) - set(implied), key=lambda name: _place(name, frame))
    if "isoacceptor" in written:
        hidden.add("trna")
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


def _implied(frame: pl.DataFrame) -> dict[str, dict[str, Any]]:
    """The columns that tell nothing, each with its one `value` or the column that it is `like`."""
    implied: dict[str, dict[str, Any]] = {}
    for column in frame:
        value = column[0]
        if column.n_unique() == 1 and (column.name == "source" or value in (None, _USUAL.get(column.name))):
            implied[column.name] = {"value": value or ""}
    for name, other in [("gene", "sequence_id"), ("isoacceptor", "trna"), ("mature_position", "position")]:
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
