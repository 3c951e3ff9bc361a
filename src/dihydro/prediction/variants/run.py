"""The steps strung together: from a reference and its variants to their effects."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import polars as pl

from dihydro.errors import InputError, UsageError
from dihydro.formats.read_summary import counted
from dihydro.formats.variants import VcfSummary, read_vcf
from dihydro.kernels import map_in_order, thread_count
from dihydro.lineages import LINEAGES
from dihydro.models.bundled import load_model
from dihydro.models.protocol import Model
from dihydro.prediction.columns import texts
from dihydro.prediction.options import Options
from dihydro.prediction.runs import find_genes
from dihydro.prediction.score import score
from dihydro.prediction.variants.changes import parse_changes
from dihydro.prediction.variants.edits import Edits, GeneIndex, every_substitution
from dihydro.prediction.variants.effects import COLUMNS, effect_rows, outside_rows
from dihydro.prediction.variants.loci import Loci, cut_loci
from dihydro.prediction.variants.mutants import REFOLDING_FLANK, Mutants, make_mutants
from dihydro.prediction.variants.placed import place_changes, place_vcf
from dihydro.prediction.variants.reference import Reference
from dihydro.prediction.variants.variant_summary import VariantSummary
from dihydro.sequences import COMPLEMENT, Batch

_REFERENCE_IN_MEMORY = 32_000_000  # bases; a longer one goes to a nameless temporary file
_MUTANT_BASES_AT_ONCE = 400_000  # about 5,000 mutants, so that memory stays flat on any number
_VCF_THREADS = 2  # writing the rows sets the pace, so more would only hold more memory
_MITOCHONDRIAL_GENES = 10  # so many mitochondrial tRNAs in one record make it a mitochondrial genome


class Vcf(NamedTuple):
    """A VCF that is already open, with its name for messages and the most bytes to read."""

    file: IO[bytes]
    name: str
    limit: int | None = None


class Tried(NamedTuple):
    """Some variants that lie in genes. The column `mutant` of `rows` points into `mutants`."""

    mutants: Mutants
    rows: pl.DataFrame


class Effects(NamedTuple):
    """What became of some of the variants."""

    table: pl.DataFrame  # with the columns of `dihydro variants`
    tried: list[Tried]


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
    ) -> None:
        if sum([vcf is not None, change is not None, bool(saturate)]) != 1:
            raise UsageError("give the variants in one of three ways: a VCF, changes as text, or saturate")
        self.vcf, self.saturate = vcf, saturate
        self.changes = None if change is None else parse_changes(change)
        self.model, self.options = load_model(model), options or Options()
        self.threads = thread_count(self.options.threads)
        self.few_threads = min(self.threads, _VCF_THREADS)
        self.summary = VariantSummary()

    def effects(self, batches: Iterable[Batch]) -> Iterator[Effects]:
        """In the order of the variants. The last is empty, so that even no variants give a table."""
        parts = self._saturated(batches) if self.saturate else self._given(batches)
        for variants, effects in parts:
            self.summary.add_rows(variants, effects.table)
            yield effects
        no_variants = pl.DataFrame(schema={"sequence_id": pl.String, "variant": pl.String})
        yield Effects(outside_rows(no_variants), [])

    def _loci(self, batches: Iterable[Batch]) -> Iterator[Loci]:
        for named in find_genes(batches, self.model, self.options, self.summary, REFOLDING_FLANK):
            if len(named):
                yield cut_loci(score(named, self.model, self.options))

    def _try(self, loci: Loci, edits: Edits) -> Tried:
        mutants = make_mutants(loci, edits, self.model)
        return Tried(mutants, effect_rows(mutants, self.model.noise))

    def _saturated(self, batches: Iterable[Batch]) -> Iterator[tuple[int, Effects]]:
        def work(task: tuple[Loci, Edits]) -> tuple[int, Effects]:
            mutants, rows = self._try(*task)
            rows = rows.hstack(_substitutions(*task)[rows["mutant"]])
            return len(mutants.batch), Effects(rows.select(COLUMNS), [Tried(mutants, rows)])

        whole = ((loci, every_substitution(loci)) for loci in self._loci(batches))
        tasks = ((loci, edits.part(part)) for loci, edits in whole for part in _parts(loci, edits))
        return map_in_order(work, tasks, self.threads)

    def _given(self, batches: Iterable[Batch]) -> Iterator[tuple[int, Effects]]:
        with tempfile.SpooledTemporaryFile(_REFERENCE_IN_MEMORY) as file:
            reference = Reference(file)
            groups = list(self._loci(reference.keeping(batches)))
            reference.mitochondrial = _mitochondrial_records(groups)
            index = GeneIndex(groups, reference)
            # The reference's file is read here, in one thread. The rest is shared out.
            tasks = ((variants, list(index.edits(variants))) for variants in self._placed(reference))
            yield from map_in_order(self._effects_of, tasks, self.few_threads)

    def _placed(self, reference: Reference) -> Iterator[pl.DataFrame]:
        if self.changes is not None:
            yield place_changes(self.changes, reference)
        elif self.vcf is not None:
            yield from self._placed_vcf(self.vcf, reference)

    def _placed_vcf(self, vcf: str | Path | IO[bytes] | Vcf, reference: Reference) -> Iterator[pl.DataFrame]:
        read, unplaced = VcfSummary(), Counter[str]()
        frames = (
            read_vcf(vcf.file, read, name=vcf.name, limit=vcf.limit, threads=self.few_threads)
            if isinstance(vcf, Vcf)
            else read_vcf(vcf, read, threads=self.few_threads)
        )
        placed = 0
        for alleles in frames:
            variants = place_vcf(alleles, reference, read.source, unplaced)
            placed += len(variants)
            yield variants
        if unplaced:
            problem = reference.no_such_record(next(iter(unplaced)))
            if not placed:
                raise InputError(f"{problem}. Spell the ids alike in both files", read.source)
            left_out = (
                f"{counted(unplaced.total(), 'variant')} on {counted(len(unplaced), 'other chromosome')}"
            )
            self.summary.remarks.append(f"{read.source}: {left_out} left out, as {problem}.")
        self.summary.remarks += read.notes()

    def _effects_of(
        self, task: tuple[pl.DataFrame, list[tuple[Loci, np.ndarray, Edits]]]
    ) -> tuple[int, Effects]:
        variants, touched = task
        named = variants.select("sequence_id", "variant").with_row_index("order")
        tried, in_gene = [], np.zeros(len(variants), np.bool_)
        for loci, variant_rows, edits in touched:
            in_gene[variant_rows] = True
            for part in _parts(loci, edits):
                mutants, rows = self._try(loci, edits.part(part))
                tried.append(Tried(mutants, rows.hstack(named[variant_rows[part]][rows["mutant"]])))
        parts = [outside_rows(named.filter(~in_gene)), *(rows for _, rows in tried)]
        table = pl.concat(part.select("order", *COLUMNS) for part in parts)
        return len(variants), Effects(table.sort("order", maintain_order=True).drop("order"), tried)


def _parts(loci: Loci, edits: Edits) -> list[slice]:
    """Runs of edits whose mutants fit in memory together."""
    sizes = np.diff(loci.batch.offsets)[edits.genes] + edits.sizes
    starts = np.flatnonzero(np.diff(np.cumsum(sizes) // _MUTANT_BASES_AT_ONCE, prepend=-1)).tolist()
    return [slice(start, stop) for start, stop in pairwise([*starts, len(sizes)])]


def _substitutions(loci: Loci, edits: Edits) -> pl.DataFrame:
    """The `sequence_id` and `variant` of each, written on the reference's strand as a user could give it."""
    reverse = loci.reverse[edits.genes]
    ref, alt = (
        texts("ACGT", np.where(reverse, COMPLEMENT[bases], bases).astype(np.int64))
        for bases in (loci.batch.bases[edits.starts], edits.bases)
    )
    ids = texts([trna.id for trna in loci.trnas], edits.genes)
    positions = pl.Series(loci.positions[edits.starts]).cast(pl.String)
    return pl.DataFrame({"sequence_id": ids, "variant": ids + ":" + positions + ref + ">" + alt})


def _mitochondrial_records(groups: list[Loci]) -> set[int]:
    mitochondrion = LINEAGES.index("mitochondrion")
    genes = Counter(
        record
        for loci in groups
        for record in loci.records[loci.organisms.lineages == mitochondrion].tolist()
    )
    return {record for record, count in genes.items() if count >= _MITOCHONDRIAL_GENES}
