"""What a model's metadata says of it. A user's file may hold anything, so each value is checked."""

from typing import Any, NamedTuple

from dihydro.drawing.svg import shorten
from dihydro.lineages import INFERRED, LINEAGES
from dihydro.models.protocol import Model


class Accuracy(NamedTuple):
    """How a model did on tRNAs of one lineage that it had not been trained on."""

    lineage: str
    trnas: int
    found: int
    false: int
    missed: int
    mcc: float | None


def _entry(model: Model, *keys: str) -> Any:
    value: Any = model.metadata
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def words(model: Model, *keys: str) -> str:
    """The text under these nested keys, or none."""
    value = _entry(model, *keys)
    return shorten(value, 400) if isinstance(value, str) else ""


def accuracy_by_lineage(model: Model, option: str) -> dict[str, Accuracy]:
    """As measured under this value of the option `lineage`, with a last row for all lineages together."""
    rows = (_accuracy(model, name, given=option not in INFERRED) for name in (*LINEAGES, "all"))
    return {row.lineage: row for row in rows if row}


def _accuracy(model: Model, lineage: str, *, given: bool) -> Accuracy | None:
    """None if the model was not measured on `lineage`."""
    place = ("cross_validation", "lineage_given" if given else "sequence_alone", lineage)
    trnas, found, false, missed = counts = [_entry(model, *place, key) for key in ("trnas", "tp", "fp", "fn")]
    if not all(type(count) is int and 0 <= count < 10**12 for count in counts):
        return None
    mcc = _entry(model, *place, "mcc")
    return Accuracy(
        lineage, trnas, found, false, missed, mcc if type(mcc) in (int, float) and -1 <= mcc <= 1 else None
    )
