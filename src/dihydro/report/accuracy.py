"""What a model's metadata says of it. A user's file may hold anything, so each value is checked."""

from typing import Any, NamedTuple

from dihydro.drawing.svg import shorten
from dihydro.lineages import INFERRED, LINEAGES
from dihydro.models.protocol import Model

# The keys of the metadata, by whether the lineage was given and whether tRNAs were judged together.
_TESTS = {
    (False, False): "sequence_alone",
    (True, False): "lineage_given",
    (False, True): "species_together",
    (True, True): "species_together_lineage_given",
}


class Accuracy(NamedTuple):
    """How a model did on tRNAs of one lineage that it had not been trained on."""

    lineage: str
    trnas: int
    found: int
    false: int
    missed: int
    mcc: float | None


class Test(NamedTuple):
    lineage_given: bool
    together: bool  # whether each species' tRNAs were one input
    by_lineage: dict[str, Accuracy]  # with a last row for all


def _entry(model: Model, *keys: str) -> Any:
    value: Any = model.metadata
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def words(model: Model, *keys: str) -> str:
    """The text under these nested keys, or none."""
    value = _entry(model, *keys)
    return shorten(value, 400) if isinstance(value, str) else ""


def closest_test(model: Model, option: str, together: bool) -> Test | None:
    """The model's test that is most like a run with this `lineage`, on sets of tRNAs or on single ones."""
    given = option not in INFERRED
    for pooled in (True, False) if together and option != "each" else (False,):
        rows = (_accuracy(model, _TESTS[given, pooled], name) for name in (*LINEAGES, "all"))
        if by_lineage := {row.lineage: row for row in rows if row}:
            return Test(given, pooled, by_lineage)
    return None


def _accuracy(model: Model, test: str, lineage: str) -> Accuracy | None:
    """None if the model was not measured on `lineage`."""
    place = ("cross_validation", test, lineage)
    trnas, found, false, missed = counts = [_entry(model, *place, key) for key in ("trnas", "tp", "fp", "fn")]
    if not all(type(count) is int and 0 <= count < 10**12 for count in counts):
        return None
    mcc = _entry(model, *place, "mcc")
    return Accuracy(
        lineage, trnas, found, false, missed, mcc if type(mcc) in (int, float) and -1 <= mcc <= 1 else None
    )
