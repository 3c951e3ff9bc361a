"""tRNA genes among the features of a GenBank, EMBL or Biopython record."""

from typing import Any

from dihydro.formats.annotations.coordinates import kept_genes, spliced
from dihydro.sequences import Gene

_NAMES = ("gene", "locus_tag", "standard_name", "label", "product")  # the first that a feature has names it
PSEUDO = frozenset(["pseudo", "pseudogene"])


def record_genes(record: Any, name: str, remarks: list[str]) -> list[Gene]:
    """The genes of a Biopython record. `name` is what a remark calls the input."""
    trnas, pseudogenes = [], set()
    for feature in record.features:
        if feature.type == "tRNA":
            trnas.append(feature)
        elif feature.type == "gene" and PSEUDO & feature.qualifiers.keys():
            pseudogenes.add(_identity(feature))  # a tRNA need not repeat what its gene says
    genes = []
    for trna in trnas:
        gene_name = next(filter(None, (_value(trna, key) for key in _NAMES if key in trna.qualifiers)), None)
        pseudogene = bool(PSEUDO & trna.qualifiers.keys() or (pseudogenes and _identity(trna) in pseudogenes))
        genes.append(_gene_at(trna.location, len(record))._replace(name=gene_name, pseudogene=pseudogene))
    return kept_genes(genes, name or record.id, remarks)


def _identity(feature: Any) -> object:
    """The locus tag, or else the two ends, by which a tRNA feature is matched with its gene feature."""
    parts = feature.location.parts if feature.location is not None else []
    bounds = sorted(
        int(bound) for part in parts for bound in (part.start, part.end) if isinstance(bound, int)
    )
    return _value(feature, "locus_tag") or (*bounds[:1], *bounds[-1:])


def _value(feature: Any, key: str) -> str:
    values = feature.qualifiers.get(key) or [""]
    return " ".join(str(values if isinstance(values, str) else values[0]).split())


def _gene_at(location: Any, length: int) -> Gene:
    """The gene at a Biopython location. It has no exons unless its parts follow each other on one strand."""
    if location is None or any(part.ref or part.strand != location.strand for part in location.parts):
        return spliced("+", [])
    minus = location.strand == -1
    try:
        exons = [(int(part.start), int(part.end)) for part in location.parts[:: -1 if minus else 1]]
    except TypeError:  # an end that is unknown
        exons = []
    return spliced("-" if minus else "+", exons, length)
