"""What a run found, and what the user should know before trusting it."""

from collections import Counter
from dataclasses import dataclass, field

from dihydro.formats.read_summary import ReadSummary, counted
from dihydro.models.bundled import Model
from dihydro.models.trna_model import TrnaModel
from dihydro.models.window import WindowModel


@dataclass
class Summary:
    """Final once the last result is out. `counts` adds up those of each `Result`."""

    model: Model
    read: ReadSummary = field(default_factory=ReadSummary)
    counts: Counter[str] = field(default_factory=Counter)

    def headline(self) -> str:
        found = counted(self.counts["trnas"], "tRNA")
        if self.counts["fragments"]:
            found += f" and {counted(self.counts['fragments'], 'tRNA fragment')}"
        calls = f"{self.counts['calls']:,} D among {counted(self.counts['uridines'], 'uridine')}"
        return f"Found {found} in {counted(self.read.records, 'record')}. Called {calls}."

    def notes(self) -> list[str]:
        outside = "this model does not judge them, so none is called"
        if isinstance(self.model, WindowModel):
            calls = self.counts["other_calls"]
            outside = f"a window model calls far too many there ({calls:,} here); use the default model"
        elif isinstance(self.model, TrnaModel) and self.model.other:
            outside = (
                "sequence says little about D there, so none is called; --top ranks them as weak candidates"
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
