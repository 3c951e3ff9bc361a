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
MERITS = {
    "lost": 5,
    "gained": 5,
    "unfolded": 4,
    "weaker": 3,
    "stronger": 3,
    "mismatch": 2,
    "none": 1,
    "outside": 0,
}
MERIT = pl.col("effect").replace_strict(MERITS, return_dtype=pl.Int8)


class Effect(NamedTuple):
    """A row of the table of effects. All but the first are None unless it is about a site."""

    effect: str
    sprinzl: str | None
    ref_score: float | None
    alt_score: float | None
    mutant_sprinzl: str | None  # of a uridine that stays, which an indel may renumber


class Change(NamedTuple):
    """One variant in one gene."""

    rows: pl.DataFrame  # of `Effects.rows`
    merit: int
    pair: Pair

    @property
    def effects(self) -> list[Effect]:
        """Each once, though every carrier may have its rows."""
        return list(dict.fromkeys(Effect(*row) for row in self.rows.select(Effect._fields).iter_rows()))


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
            self.kept.append(Change(tried.rows.filter(mutant=mutant), merit, pair_of(tried.mutants, mutant)))
        self.kept = sorted(self.kept, key=lambda change: -change.merit)[:MAX_PAIRS]


class Substitution(NamedTuple):
    at: int  # the index in the tRNA's sequence
    base: str  # the new one, as the tRNA reads
    variant: str


@dataclass
class Saturated(Copies):
    # A substitution with no effect is not here.
    effects: dict[Substitution, list[Effect]] = field(default_factory=dict)


class SaturatedTrnas:
    """What every substitution does, in the first distinct tRNAs."""

    def __init__(self) -> None:
        self._distinct: dict[tuple[object, ...], Saturated] = {}
        self._last: Trna | None = None
        self._names = 0
        self.left_out = 0

    @property
    def kept(self) -> list[Saturated]:
        return list(self._distinct.values())

    def add(self, tried: Tried) -> None:
        loci, edits = tried.mutants.loci, tried.mutants.edits
        genes = range(edits.genes[0], edits.genes[-1] + 1)
        mapped = {gene: saturated for gene in genes if (saturated := self._note(loci.trnas[gene]))}
        indices = edits.starts - loci.cloverleaves.first[edits.genes]
        telling = tried.rows.filter(pl.col("effect") != "none").select("mutant", "variant", *Effect._fields)
        for mutant, variant, *effect in telling.iter_rows() if mapped else ():
            if saturated := mapped.get(edits.genes[mutant]):
                substitution = Substitution(int(indices[mutant]), LETTERS[edits.bases[mutant]], variant)
                saturated.effects.setdefault(substitution, []).append(Effect(*effect))

    def _note(self, trna: Trna) -> Saturated | None:
        """Counts the gene, and gives the map to fill if it is the first of its kind."""
        key = trna.sequence, trna.lineage, trna.scores
        if len(self._distinct) < MAX_MAPS:
            self._distinct.setdefault(key, Saturated())
        saturated = self._distinct.get(key)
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
