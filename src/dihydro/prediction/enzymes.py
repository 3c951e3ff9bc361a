"""Which dihydrouridine synthase makes each site, and which sites a knock-out loses."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from dihydro.errors import UsageError
from dihydro.lineages import LINEAGES
from dihydro.prediction.columns import texts
from dihydro.sequences import Indices
from dihydro.trna.sprinzl import COLUMN, E_COLI_ENZYMES, EUKARYOTE_ENZYMES, INTRON_COLUMN

_BY_LINEAGE = {"eukaryote": EUKARYOTE_ENZYMES, "bacteria": E_COLI_ENZYMES}
ENZYMES = tuple(sorted({name for enzymes in _BY_LINEAGE.values() for name in enzymes.values()}))
UNKNOWN_ENZYME = -1
# Other bacteria divide the work differently, so the table says whose enzyme it names.
_SHOWN = [f"{name} (E. coli)" if name in E_COLI_ENZYMES.values() else name for name in ENZYMES]


def _by_lineage_and_column() -> Indices:
    """The last row and column stay unknown: they are what the lineage -1 and the column -1 pick."""
    table = np.full((len(LINEAGES) + 1, INTRON_COLUMN + 1), UNKNOWN_ENZYME)
    for lineage, enzymes in _BY_LINEAGE.items():
        for label, name in enzymes.items():
            table[LINEAGES.index(lineage), COLUMN[label]] = ENZYMES.index(name)
    return table


_ENZYME_AT = _by_lineage_and_column()


def enzymes_at(lineages: Indices, columns: Indices) -> Indices:
    """For each site, the index in `ENZYMES` of the one known to act there, or `UNKNOWN_ENZYME`."""
    return _ENZYME_AT[lineages, columns]


def enzyme_names(enzymes: Indices) -> pl.Series:
    return texts(_SHOWN, enzymes)


def known_enzymes(asked: str | Iterable[str] | None) -> tuple[str, ...]:
    """The enzymes that the user names, in any case, as a list or separated by commas."""
    spellings = {
        spelling.lower(): name
        for name, shown in zip(ENZYMES, _SHOWN, strict=True)
        for spelling in (name, shown)
    }
    parts = asked if isinstance(asked, Iterable) and not isinstance(asked, str) else [asked or ""]
    words = [word.strip() for part in parts for word in str(part).split(",") if word.strip()]
    for word in words:
        if word.lower() not in spellings:
            message = f"unknown enzyme {word[:40]!r}; choose from {', '.join(ENZYMES)}"
            raise UsageError(message).mended_by("without")
    return tuple(sorted({spellings[word.lower()] for word in words}))
