"""The variants that a report has room to draw."""

from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from dihydro.prediction.numbered import Trna
from dihydro.prediction.variants.pairs import Pair, pair_of
from dihydro.prediction.variants.run import Tried
from dihydro.report.gathered.distinct import LEAST_NAMES, MAX_NAMES, Copies
from dihydro.sequences import LETTERS

MAX_PAIRS = 100  # about 15 kB each
MAX_MAPS = 300  # about 7 kB each

# Where room is short, what is surest and matters most is kept.
MERITS = {"lost": 4, "gained": 4, "unfolded": 3, "weaker": 2, "stronger": 2, "none": 1, "outside": 0}
MERIT = pl.col("effect").replace_strict(MERITS, return_dtype=pl.Int8)


class Effect(NamedTuple):
    """A row of the table of effects. The last three are None unless it is about a site."""

    effect: str
    sprinzl: str | None
    ref_score: float | None
    alt_score: float | None


class Change(NamedTuple):
    """One variant in one gene."""

    variant: str
    merit: int
    pair: Pair
    effects: list[Effect]


class BestChanges:
    """Keeps the changes of the highest merit, and of equals the first."""

    def __init__(self, least_merit: int) -> None:
        self.kept: list[Change] = []
        self.seen = 0
        self._least_merit = least_merit

    def add(self, tried: Tried) -> None:
        merits = tried.rows.group_by("mutant", maintain_order=True).agg(merit=MERIT.max())
        merits = merits.filter(pl.col("merit") >= self._least_merit)
        self.seen += len(merits)
        if len(self.kept) == MAX_PAIRS:
            merits = merits.filter(pl.col("merit") > self.kept[-1].merit)
        best = merits.sort("merit", descending=True, maintain_order=True).head(MAX_PAIRS)
        for mutant, merit in best.iter_rows():
            rows = tried.rows.filter(mutant=mutant)
            effects = [Effect(*row) for row in rows.select(Effect._fields).iter_rows()]
            self.kept.append(Change(rows["variant"][0], merit, pair_of(tried.mutants, mutant), effects))
        self.kept = sorted(self.kept, key=lambda change: -change.merit)[:MAX_PAIRS]


@dataclass
class Saturated(Copies):
    # By the index in the tRNA's sequence and the new base. A substitution with no effect is not here.
    effects: dict[tuple[int, str], list[Effect]] = field(default_factory=dict)


class SaturatedTrnas:
    """What every substitution does, in the first distinct tRNAs."""

    def __init__(self) -> None:
        self._by_likeness: dict[tuple[object, ...], Saturated] = {}
        self._last: Trna | None = None
        self._names = 0
        self.left_out = 0

    @property
    def kept(self) -> list[Saturated]:
        return list(self._by_likeness.values())

    def add(self, tried: Tried) -> None:
        loci, edits = tried.mutants.loci, tried.mutants.edits
        genes = range(edits.genes[0], edits.genes[-1] + 1)
        mapped = {gene: own for gene in genes if (own := self._note(loci.trnas[gene]))}
        indices = edits.starts - loci.cloverleaves.first[edits.genes]
        telling = tried.rows.filter(pl.col("effect") != "none").select("mutant", *Effect._fields)
        for mutant, *effect in telling.iter_rows() if mapped else ():
            if saturated := mapped.get(edits.genes[mutant]):
                substitution = int(indices[mutant]), LETTERS[edits.bases[mutant]]
                saturated.effects.setdefault(substitution, []).append(Effect(*effect))

    def _note(self, trna: Trna) -> Saturated | None:
        """Counts the gene, and gives the map to fill if it is the first of its kind."""
        likeness = trna.sequence, trna.lineage, trna.scores
        if len(self._by_likeness) < MAX_MAPS:
            self._by_likeness.setdefault(likeness, Saturated())
        saturated = self._by_likeness.get(likeness)
        new, self._last = trna is not self._last, trna  # a gene's substitutions may come in two parts
        if saturated is None:
            self.left_out += new
            return None
        if new:
            saturated.count += 1
            if saturated.count <= LEAST_NAMES or self._names < MAX_NAMES:
                saturated.named.append(trna)
                self._names += 1
        return saturated if saturated.trna is trna else None
