"""The rows of `dihydro organisms`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import polars as pl

from dihydro.prediction.enzymes import BACTERIAL_ENZYMES
from dihydro.prediction.organism import Organism


def organism_table(organisms: Iterable[Organism], positions: Sequence[str]) -> pl.DataFrame:
    """A row for each organism and lineage. An organism with no tRNA has one too, which says why."""
    schema = {
        **dict.fromkeys(["organism", "source", "lineage"], pl.String),
        "trnas": pl.Int64,
        **dict.fromkeys([*BACTERIAL_ENZYMES, "dus_genes"], pl.String),
        **{f"{base}{label}": pl.Int64 for label in positions for base in "DU"},
        "note": pl.String,
    }
    return pl.from_dicts((row for organism in organisms for row in _rows(organism, positions)), schema)


def _rows(organism: Organism, positions: Sequence[str]) -> Iterator[dict[str, Any]]:
    named = {"organism": organism.name, "source": organism.input.source}
    if organism.problem:  # its counts are unknown, and not 0
        yield named | {"note": f"Skipped: {organism.problem}."}
    elif not organism.sets:
        zeros = {f"{base}{label}": 0 for label in positions for base in "DU"}
        yield named | zeros | {"trnas": 0, "note": "No tRNA was found."}
    for each in organism.sets:
        yield {
            **named,
            "lineage": each.lineage,
            "trnas": each.trnas,
            **(each.enzymes.statuses if each.enzymes else {}),
            "dus_genes": "; ".join(each.dus_genes) or None,
            **{f"D{label}": count for label, count in each.calls.items()},
            **{f"U{label}": count for label, count in each.uridines.items()},
            "note": each.note or None,
        }
