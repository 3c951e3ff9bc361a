"""What the report's search knows of an item. `search.js` reads it from the attribute `data-facts`."""

from collections.abc import Iterable
from typing import Any

from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.numbered import Trna

Facts = dict[str, Any]


def trna_facts(trna: Trna, sites: Iterable[list[str]]) -> Facts:
    return {
        "kinds": [trna.title],
        "isotype": trna.isotype,
        "anticodon": trna.anticodon,
        "lineage": trna.lineage,
        "sites": list(sites),
    }


def site_facts(label: str, state: str, trna: Trna) -> list[str]:
    """The position, whether it is D, U or KO (knocked out), and unless it is U the enzyme."""
    return [label, state] if state == "U" else [label, state, trna.enzymes.get(label, "")]


def scored_facts(trna: Trna, least_score: float) -> Facts:
    """The sites are those that score at least so much, and those that are knocked out."""
    sites, uncalled = [], []
    for label, score in zip(trna.sprinzl, trna.scores, strict=True):
        if score is None:
            continue
        state = "D" if score >= CALL_THRESHOLD else "KO" if label in trna.knocked_out else "U"
        if state == "KO" or score >= least_score:
            sites.append(site_facts(label, state, trna))
        if state != "D":
            uncalled.append(label)
    return trna_facts(trna, sites) | {"uncalled": " ".join(uncalled)}
