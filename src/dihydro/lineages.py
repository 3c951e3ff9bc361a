"""The lineages that users name and that results report."""

LINEAGES = ("eukaryote", "bacteria", "archaea", "mitochondrion", "plastid")

# The values of the option `lineage`. In results, "eukaryote" is a eukaryote's cytosol.
LINEAGE_CHOICES = ("auto", "each", "eukaryote", "cytosol", "bacteria", "archaea", "mitochondrion", "plastid")
INFERRED = ("auto", "each")  # those that name no organism
IN_EUKARYOTE = ("eukaryote", "cytosol", "mitochondrion", "plastid")


def lineage_index(name: str | None) -> int:
    """The place in `LINEAGES` of what a value of the option names, or -1 if it names nothing."""
    name = "eukaryote" if name == "cytosol" else name
    return LINEAGES.index(name) if name in LINEAGES else -1
