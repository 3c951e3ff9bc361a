"""What a run found, and what the user should know before trusting it."""

from collections import Counter
from dataclasses import dataclass, field

from dihydro.formats.summary import ReadSummary, counted


@dataclass
class Summary:
    """Final once the last result is out. `counts` adds up those of each `Result`."""

    read: ReadSummary = field(default_factory=ReadSummary)
    counts: Counter[str] = field(default_factory=Counter)
    sees_trna: bool = True  # false for a model that sees only a window

    def headline(self) -> str:
        found = counted(self.counts["trnas"], "tRNA")
        if self.counts["fragments"]:
            found += f" and {counted(self.counts['fragments'], 'tRNA fragment')}"
        calls = f"{self.counts['calls']:,} D among {counted(self.counts['uridines'], 'uridine')}"
        return f"Found {found} in {counted(self.read.records, 'record')}. Called {calls}."

    def notes(self) -> list[str]:
        outside = (
            "sequence says little about D there, so none is called; --top ranks them as weak candidates"
            if self.sees_trna
            else f"a window model calls far too many there ({self.counts['other_calls']:,} here); "
            "use the default model"
        )
        sentences = [
            ("other_uridines", "uridine", f"outside tRNA: {outside}"),
            (
                "archaeal",
                "tRNA",
                "taken as archaeal: the training archaea, nearly all halophiles, have no D, but some others "
                "do. If the organism is no archaeon, give --lineage",
            ),
            (
                "in_coding",
                "tRNA gene",
                "overlapping a coding sequence: such a record is read as mRNA, and the tRNA as a separate "
                "transcript. `dihydro trnas` lists them, and its BED output as --annotation calls them",
            ),
            ("unfitted", "annotated gene", "with no cloverleaf: taken as other RNA"),
        ]
        own = [
            f"{counted(self.counts[key], noun)} {rest}." for key, noun, rest in sentences if self.counts[key]
        ]
        return own + self.read.notes()
