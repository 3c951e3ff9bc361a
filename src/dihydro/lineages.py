"""The lineages that users name and that results report."""

LINEAGES = ("eukaryote", "bacteria", "archaea", "mitochondrion", "plastid")


def lineage_index(name: str | None) -> int:
    """The place of a lineage in `LINEAGES`, or -1 for "auto" or none."""
    return LINEAGES.index(name) if name in LINEAGES else -1
