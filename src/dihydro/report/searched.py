"""What the report's search knows of a drawing. `search.js` reads it from the attribute `data-facts`."""

from collections.abc import Iterable
from typing import Any

from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.numbered import Trna
from dihydro.trna.sprinzl import E_COLI_ENZYMES, EUKARYOTE_ENZYMES


def enzymes_by_position(lineage: str | None) -> dict[str, str]:
    """The usual enzymes of a lineage."""
    return {"eukaryote": EUKARYOTE_ENZYMES, "bacteria": E_COLI_ENZYMES}.get(lineage or "", {})


def site_facts(label: str, called: bool, lineage: str | None) -> list[str]:
    """The position, D or U, and the enzyme of a call."""
    return [label, "D", enzymes_by_position(lineage).get(label, "")] if called else [label, "U"]


def trna_facts(trna: Trna, sites: Iterable[list[str]]) -> dict[str, Any]:
    return {
        "kinds": list(dict.fromkeys([trna.title, trna.name])),
        "lineages": [trna.lineage],
        "sites": list(sites),
    }


def uncalled_in(trna: Trna) -> list[str]:
    scored = zip(trna.sprinzl, trna.scores, strict=True)
    return [label for label, score in scored if score is not None and score < CALL_THRESHOLD]


def sites_of(trna: Trna, least_score: float) -> list[list[str]]:
    scored = zip(trna.sprinzl, trna.scores, strict=True)
    return [
        site_facts(label, score >= CALL_THRESHOLD, trna.lineage)
        for label, score in scored
        if score is not None and score >= least_score
    ]
