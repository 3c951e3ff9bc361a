"""The steps strung together: from a reference and its variants to their effects."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import polars as pl

from dihydro.errors import UsageError
from dihydro.formats.genotypes import each_carrier
from dihydro.formats.variants import VcfSummary, read_vcf
from dihydro.kernels import map_in_order, thread_count
from dihydro.models.bundled import load_model
from dihydro.models.protocol import Model
from dihydro.prediction.columns import texts
from dihydro.prediction.options import Options
from dihydro.prediction.runs import find_genes
from dihydro.prediction.score import score
from dihydro.prediction.variants.changes import parse_changes
from dihydro.prediction.variants.edits import PLACE_COLUMNS, Edits, GeneIndex, every_substitution
from dihydro.prediction.variants.effects import COLUMNS, GENE_SCHEMA, count_variants, effect_rows
from dihydro.prediction.variants.loci import FLANK_BASES, Loci, cut_loci
from dihydro.prediction.variants.mutants import Mutants, make_mutants
from dihydro.prediction.variants.placed import Placer, no_vcf, spelled
from dihydro.prediction.variants.reference import Reference
from dihydro.prediction.variants.search import Search
from dihydro.prediction.variants.variant_summary import VariantSummary
from dihydro.sequences import COMPLEMENT, Batch

_MUTANT_BASES_AT_ONCE = 400_000  # about 5,000 mutants, so that memory stays flat on any number
_VCF_THREADS = 2  # writing the rows sets the pace, so more would only hold more memory
_VARIANT_COLUMNS = [name for name in COLUMNS if name not in GENE_SCHEMA]


class Vcf(NamedTuple):
    """A VCF, with the name for messages if it is already open, and the most bytes to read."""

    file: IO[bytes] | str | Path
    name: str
    limit: int | None = None


class Tried(NamedTuple):
    """Some variants that lie in genes. The column `mutant` of `rows` points into `mutants`."""

    mutants: Mutants
    rows: pl.DataFrame


class Effects(NamedTuple):
    """What became of some of the variants."""

    rows: pl.DataFrame  # the table's, with the `index` and the `PLACE_COLUMNS` of their variants
    tried: list[Tried]
    counts: Counter[str]  # of the variants, by effect
    ambiguous: int = 0  # variants that were skipped

    @property
    def table(self) -> pl.DataFrame:
        return self.rows.select(COLUMNS)


class VariantRun:
    """One run. Give one of `vcf`, `change` and `saturate`, and read the reference with `summary.read`."""

    def __init__(
        self,
        model: str | Path | Model = "default",
        options: Options | None = None,
        *,
        vcf: str | Path | IO[bytes] | Vcf | None = None,
        change: str | Iterable[str] | None = None,
        saturate: bool = False,
        per_sample: bool = False,
    ) -> None:
        if sum([vcf is not None, change is not None, bool(saturate)]) != 1:
            raise UsageError("give the variants in one of three ways: a VCF, changes as text, or saturate")
        if per_sample and vcf is None:
            raise UsageError("rows for each sample need a VCF").mended_by("per_sample")
        self.vcf, self.saturate, self.per_sample = vcf, saturate, per_sample
        self.changes = None if change is None else parse_changes(change)
        self.model, self.options = load_model(model), options or Options()
        self.threads = thread_count(self.options.threads)
        self.summary, self.reference = VariantSummary(), Reference()
        self._search = Search(self.reference, self.options) if self.options.annotation is None else None

    def effects(self, batches: Iterable[Batch]) -> Iterator[Effects]:
        """In the order of the variants. The last is empty, so that even no variants give a table."""
        for effects in self._saturated(batches) if self.saturate else self._given(batches):
            self.summary.effects += effects.counts
            found = {effect for _, rows in effects.tried for effect in rows["effect"].unique()}
            self.summary.has_leads |= bool(found & {"weaker", "stronger"})
            self.summary.ambiguous += effects.ambiguous
            yield effects
        schema = dict.fromkeys([*COLUMNS, *PLACE_COLUMNS], pl.String) | GENE_SCHEMA
        schema |= dict.fromkeys(["variant_position", "record", "start", "length"], pl.Int64)
        yield Effects(pl.DataFrame(schema=schema).with_columns(no_vcf()), [], Counter())

    def _loci(self, batches: Iterable[Batch]) -> Iterator[Loci]:
        batches = self.reference.keeping(batches)
        for named in find_genes(batches, self.model, self.options, self.summary, FLANK_BASES):
            if len(named):
                loci = cut_loci(score(named, self.model, self.options))
                self.reference.add_genes(loci)
                yield loci

    def _try(self, loci: Loci, edits: Edits, variants: pl.DataFrame) -> Tried:
        """`variants` has a row for each edit."""
        mutants = make_mutants(loci, edits, self.model, self._search)
        rows = effect_rows(mutants)
        return Tried(mutants, rows.hstack(variants[rows["mutant"]]))

    def _saturated(self, batches: Iterable[Batch]) -> Iterator[Effects]:
        def work(task: tuple[Loci, Edits]) -> Effects:
            tried = self._try(*task, _substitutions(*task))
            return Effects(tried.rows, [tried], count_variants(tried.rows))

        whole = ((loci, every_substitution(loci)) for loci in self._loci(batches))
        tasks = ((loci, edits.take(part)) for loci, edits in whole for part in _parts(loci, edits))
        return map_in_order(work, tasks, self.threads)

    def _given(self, batches: Iterable[Batch]) -> Iterator[Effects]:
        groups, threads = list(self._loci(batches)), min(self.threads, _VCF_THREADS)
        placer, index = Placer(self.reference), GeneIndex(groups, self.reference)
        if self.vcf is None:
            placed: Iterable[pl.DataFrame] = [placer.place_changes(self.changes or [], groups)]
        else:
            file, name, limit = self.vcf if isinstance(self.vcf, Vcf) else Vcf(self.vcf, "the VCF")
            vcf = VcfSummary()
            placed = placer.place_vcf(read_vcf(file, vcf, name=name, limit=limit, threads=threads), vcf)
        yield from map_in_order(partial(self._effects_of, index), placed, threads)
        self.summary.remarks += placer.notes()

    def _effects_of(self, index: GeneIndex, variants: pl.DataFrame) -> Effects:
        touched, ambiguous = index.edits(variants)
        variants = variants.with_row_index()
        described = variants.select("index", *_VARIANT_COLUMNS, *PLACE_COLUMNS)
        tried = [
            self._try(loci, edits.take(part), described[rows[part]])
            for loci, edits, rows in touched
            for part in _parts(loci, edits)
        ]
        if self.per_sample and tried:
            tried = _by_sample(tried, variants[np.unique(np.concatenate([each.rows for each in touched]))])

        untried = np.ones(len(variants), np.bool_)
        untried[np.concatenate([np.array(ambiguous, np.int64), *(each.rows for each in touched)])] = False
        mismatch = variants["mismatch"].to_numpy()
        counts = Counter(outside=int((untried & ~mismatch).sum()), mismatch=int(mismatch.sum()))
        effect = texts(["outside", "mismatch"], mismatch * 1) if mismatch.any() else pl.lit("outside")
        blank = {name: pl.lit(None, dtype) for name, dtype in GENE_SCHEMA.items()} | {"effect": effect}
        blank_rows = described.with_columns(**blank)
        rows = pl.concat([blank_rows.clear(), *(each.rows.select(blank_rows.columns) for each in tried)])
        rows = rows.sort("index", maintain_order=True)
        counts += count_variants(rows)
        return Effects(_interleaved(blank_rows, untried, rows), tried, counts, len(ambiguous))


def _interleaved(blank_rows: pl.DataFrame, untried: np.ndarray, rows: pl.DataFrame) -> pl.DataFrame:
    """The blank rows of untried variants, and the `rows` of the others. Unlike a sort, this copies none."""
    bounds = np.flatnonzero(np.diff(untried, prepend=~untried[:1], append=~untried[-1:]))
    in_rows = np.searchsorted(rows["index"].to_numpy(), bounds)
    parts = [
        blank_rows[start:stop] if untried[start] else rows[low:high]
        for (start, stop), (low, high) in zip(pairwise(bounds), pairwise(in_rows), strict=True)
    ]
    return pl.concat([rows.clear(), *parts], rechunk=False)


def _by_sample(tried: list[Tried], variants: pl.DataFrame) -> list[Tried]:
    """Repeat the rows of each variant for each of its carriers. One with no genotypes keeps its rows."""
    columns = ["sample", "genotype", "allele_fraction"]
    carriers = pl.concat(
        part.select("index", *columns)
        for part in (each_carrier(variants), variants.filter(pl.col("carriers").is_null()))
    )
    return [
        Tried(mutants, carriers.join(rows.drop(columns), "index", maintain_order="left_right"))
        for mutants, rows in tried
    ]


def _parts(loci: Loci, edits: Edits) -> list[slice]:
    """Runs of edits whose mutants fit in memory together."""
    sizes = np.diff(loci.batch.offsets)[edits.genes] + edits.sizes
    starts = np.flatnonzero(np.diff(np.cumsum(sizes) // _MUTANT_BASES_AT_ONCE, prepend=-1)).tolist()
    return [slice(start, stop) for start, stop in pairwise([*starts, len(sizes)])]


def _substitutions(loci: Loci, edits: Edits) -> pl.DataFrame:
    """Each as a variant, written on the reference's strand as a user could give it."""
    reverse = loci.reverse[edits.genes]
    ref, alt = (
        texts("ACGT", np.where(reverse, COMPLEMENT[bases], bases).astype(np.int64))
        for bases in (loci.batch.bases[edits.starts], edits.bases)
    )
    ids, positions = texts([trna.id for trna in loci.trnas], edits.genes), loci.positions[edits.starts]
    variants = pl.DataFrame({"sequence_id": ids, "variant_position": positions, "ref": ref, "alt": alt})
    return variants.with_row_index().with_columns(
        no_vcf(),
        variant=spelled("sequence_id"),
        record=loci.records[edits.genes],
        start=positions - 1,
        length=pl.lit(1, pl.Int64),
        inserted=alt,
        kind=pl.lit(None, pl.String),
    )
