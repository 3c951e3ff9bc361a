"""What a run of variants found."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from dihydro.formats.read_summary import counted
from dihydro.prediction.run_summary import Note, SearchSummary
from dihydro.prediction.variants.effects import EFFECTS


@dataclass
class VariantSummary(SearchSummary):
    variants: int = 0
    rows: Counter[str] = field(default_factory=Counter)  # by effect
    remarks: list[str] = field(default_factory=list)

    def add_rows(self, variants: int, table: pl.DataFrame) -> None:
        self.variants += variants
        self.rows.update(dict(table["effect"].value_counts().iter_rows()))

    def headline(self) -> str:
        effects = ", ".join(f"{self.rows[effect]:,} {effect}" for effect in EFFECTS if self.rows[effect])
        tried = f"Tried {counted(self.variants, 'variant')}" + (f": {effects}." if effects else ".")
        return f"{super().headline()} {tried}"

    def _notes(self) -> Iterator[Note]:
        if self.rows["weaker"] or self.rows["stronger"]:
            yield Note(
                "Weaker and stronger are moves in the model's score at a uridine that stays. "
                "They are leads to test, and far less certain than lost and gained.",
                is_warning=False,
            )
        yield from (Note(remark, is_warning=True) for remark in self.remarks)
        yield from self._input_notes()
