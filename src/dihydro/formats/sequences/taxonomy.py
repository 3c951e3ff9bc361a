"""What a GenBank or EMBL record says that it is, as a value of the option `lineage`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

Qualifiers = Mapping[str, Any]  # each name has a list of values, as in Biopython

_DOMAINS = {"bacteria": "bacteria", "archaea": "archaea", "eukaryota": "eukaryote"}
_NO_ORGANISM = ("viruses", "other sequences", "artificial sequences")
# Some tools give an organelle's genome, or a scaffold that nobody has placed, a chromosome's name.
_NOT_NUCLEAR = re.compile(
    r"(chr_?)?(m|mt|mtdna|mito.*|c|cp|ct|pt|pltd|chlor.*|plast.*|api.*|un.*|)", re.IGNORECASE
)


def record_lineage(record: Any) -> str | None:
    """The lineage of a Biopython record."""
    sources = [feature.qualifiers for feature in record.features if feature.type == "source"]
    return lineage_of(record.annotations.get("taxonomy") or [], sources)


def lineage_of(taxonomy: Sequence[str], sources: Sequence[Qualifiers]) -> str | None:
    """Tell the lineage from the taxa, widest first, and the qualifiers of the `source` features."""
    taxa = [taxon.strip(" .").lower() for taxon in taxonomy[:2]]  # the first may be "cellular organisms"
    if any(taxon in _NO_ORGANISM for taxon in taxa):
        return None
    domain = next((_DOMAINS[taxon] for taxon in taxa if taxon in _DOMAINS), None)
    # A chromosome may have a further source for a piece of an organelle in it. Then they disagree.
    places = {_compartment(source, domain) for source in sources}
    return (places.pop() if len(places) == 1 else None) or domain


def _compartment(source: Qualifiers, domain: str | None) -> str | None:
    if "organelle" in source:
        organelle = "".join(source["organelle"]).partition(":")[0].strip().lower()
        return organelle if organelle in ("mitochondrion", "plastid") else None
    nuclear = "macronuclear" in source or not _NOT_NUCLEAR.fullmatch("".join(source.get("chromosome", "")))
    return "cytosol" if nuclear and domain == "eukaryote" else None
