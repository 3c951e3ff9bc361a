"""What a GenBank or EMBL record says that it is: its organism, and a value of the option `lineage`."""

import re
from collections.abc import Mapping
from typing import Any

_DOMAINS = {"bacteria": "bacteria", "archaea": "archaea", "eukaryota": "eukaryote"}
_NO_ORGANISM = ("viruses", "other sequences", "artificial sequences")
# Some tools give an organelle's genome, or a scaffold that nobody has placed, a chromosome's name.
_NOT_NUCLEAR = re.compile(
    r"(chr_?)?(m|mt|mtdna|mito.*|c|cp|ct|pt|pltd|chlor.*|plast.*|api.*|un.*|)", re.IGNORECASE
)


def record_organism(record: Any) -> str:
    """The organism of a Biopython record, by its `source` feature if it can: EMBL's OS adds a common name."""
    source: Any = next((feature.qualifiers for feature in record.features if feature.type == "source"), {})
    return "".join(source.get("organism") or record.annotations.get("organism") or "")


def record_lineage(record: Any) -> str | None:
    """Tell the lineage of a Biopython record from its taxonomy and its `source` features."""
    sources = [feature.qualifiers for feature in record.features if feature.type == "source"]
    taxonomy = record.annotations.get("taxonomy") or []
    taxa = [taxon.strip(" .").lower() for taxon in taxonomy[:2]]  # the first may be "cellular organisms"
    if any(taxon in _NO_ORGANISM for taxon in taxa):
        return None
    domain = next((_DOMAINS[taxon] for taxon in taxa if taxon in _DOMAINS), None)
    # A chromosome may have a further source for a piece of an organelle in it. Then they disagree.
    places = {_compartment(source, domain) for source in sources}
    return (places.pop() if len(places) == 1 else None) or domain


def _compartment(source: Mapping[str, list[str]], domain: str | None) -> str | None:
    if "organelle" in source:
        organelle = "".join(source["organelle"]).partition(":")[0].strip().lower()
        return organelle if organelle in ("mitochondrion", "plastid") else None
    nuclear = "macronuclear" in source or not _NOT_NUCLEAR.fullmatch("".join(source.get("chromosome", "")))
    return "cytosol" if nuclear and domain == "eukaryote" else None
