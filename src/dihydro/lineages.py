"""The lineages that users name and that results report."""

LINEAGES = ("eukaryote", "bacteria", "archaea", "mitochondrion", "plastid")
