"""Find variants in the reference, and check them against it.

A placed variant has the columns that describe it in the table. It replaces `length` bases of its `record`,
from `start`, by the bases `inserted`, or is of the `kind` dup or inv. `start` is null if it is not tried.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from dihydro.errors import InputError
from dihydro.formats.genotypes import no_samples
from dihydro.formats.read_summary import counted
from dihydro.formats.variants import VcfSummary
from dihydro.prediction.variants.changes import Change
from dihydro.prediction.variants.loci import Loci
from dihydro.prediction.variants.reference import (
    Reference,
)
from dihydro.prediction.variants.resolver import LONGEST_ALLELE, Resolver, dna, reverse_complement
from dihydro.sequences import N, encode, spans

# Against another sequence three REFs in four are wrong. So many, and more than this share, refuse a record.
_FEWEST_MISMATCHES, _MISMATCH_SHARE = 3, 1 / 3
_MISMATCHES_NAMED = 5
_BASES_SHOWN = 20
_REMEDY = "give the reference that the variants were called against"


class Placer:
    """Places the variants of one run, and gathers `notes` on those that do not fit."""

    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self._checked, self._mismatched = np.zeros((2, len(reference.ids)), np.int64)  # variants by record
        self._problems: list[str] = []
        self._remarks: list[str] = []

    def notes(self) -> list[str]:
        if not (count := int(self._mismatched.sum())):
            return self._remarks
        named = "; ".join(self._problems) + "; and others" * (count > len(self._problems))
        return [
            f"{counted(count, 'variant')} with a mismatch, and not tried: {named}.",
            *self._remarks,
        ]

    def place_vcf(self, frames: Iterable[pl.DataFrame], vcf: VcfSummary) -> Iterator[pl.DataFrame]:
        """Alleles on chromosomes that the reference lacks are counted and left out."""
        unplaced = Counter[str]()
        for alleles in frames:
            records = {
                chrom: self._contig(chrom, vcf) for chrom in alleles["chrom"].unique(maintain_order=True)
            }
            alleles = alleles.with_columns(
                record=pl.col("chrom").replace_strict(records, return_dtype=pl.Int64)
            )
            if None in records.values():
                unplaced.update(
                    dict(alleles.filter(pl.col("record").is_null())["chrom"].value_counts(sort=True).rows())
                )
            alleles = alleles.drop_nulls("record").rename({"position": "variant_position"})
            yield self._checked_variants(_named(alleles), vcf.source)
        if unplaced:
            problem = self.reference.no_such_record(next(iter(unplaced)))
            if not self._checked.any():
                raise InputError(
                    f"{problem}; {_REMEDY}, with its ids spelled alike",
                    vcf.source,
                )
            left_out = (
                f"{counted(unplaced.total(), 'variant')} on {counted(len(unplaced), 'other chromosome')}"
            )
            self._remarks.append(f"{vcf.source}: {left_out} left out, as {problem}.")
        self._remarks += vcf.notes()

    def _contig(self, chrom: str, vcf: VcfSummary) -> int | None:
        record = self.reference.record_named(chrom)
        if record is not None and vcf.lengths.get(chrom, length := self.reference.lengths[record]) != length:
            raise InputError(
                f"its header gives {chrom[:60]!r} a length of {vcf.lengths[chrom]:,}, and "
                f"{self.reference.ids[record]!r} has {length:,} bases; {_REMEDY}",
                vcf.source,
            )
        return record

    def place_changes(self, changes: Sequence[Change], groups: Sequence[Loci]) -> pl.DataFrame:
        typed = pl.DataFrame(
            map(Resolver(self.reference, groups).as_allele, changes), infer_schema_length=None
        )
        typed = typed.with_columns(pl.col("kind").cast(pl.String), line=None)
        return self._checked_variants(typed.with_columns(no_vcf()), None)

    def _checked_variants(self, variants: pl.DataFrame, source: str | None) -> pl.DataFrame:
        """Compare each REF with the reference, and refuse them all if it must be another."""
        reference = self.reference
        records, positions, firsts, lengths = (
            variants[name].to_numpy() for name in ("record", "variant_position", "first", "length")
        )
        sizes, spelled = (
            reference.lengths[records],
            variants["ref"].str.len_bytes().to_numpy().astype(np.int64),
        )
        on_record = (firsts >= 1) & (firsts <= sizes + (lengths == 0))
        fits = on_record & (lengths >= 0) & (firsts + lengths - 1 <= sizes)
        for row in np.flatnonzero(on_record & ~fits):  # across the origin
            is_circle = source is None or spelled[row] == lengths[row] or reference.is_circular(records[row])
            fits[row] = is_circle and abs(lengths[row]) <= sizes[row]

        rows, indices = spans(positions - 1, spelled * fits)
        actual = reference.bases_at(reference.offsets[records[rows]] + indices % sizes[rows])
        stated = encode(variants["ref"].filter(fits).str.join("").item())
        mismatch = ~fits
        mismatch[rows[(stated != actual) & (stated != N) & (actual != N)]] = True  # N contradicts nothing
        if not fits.all():  # a VCF gives a telomere the REF N, just off its chromosome
            mismatch &= ~((variants["ref"] == "N").to_numpy() & ((positions == 0) | (positions == sizes + 1)))
        self._count(variants, mismatch, source)

        used = variants["record"].unique()
        ids = pl.Series([reference.ids[record] for record in used], dtype=pl.String)
        return variants.with_columns(
            *(
                _abridged(name)
                for name in ("ref", "alt")
                if (variants[name].str.len_bytes() > LONGEST_ALLELE).any()
            ),
            sequence_id=pl.col("record").replace_strict(used, ids, return_dtype=pl.String),
            start=pl.when(pl.Series(fits & ~mismatch)).then(pl.col("first") - 1),
            length=lengths + sizes * (lengths < 0),
            mismatch=mismatch,
        )

    def _count(self, variants: pl.DataFrame, mismatch: np.ndarray, source: str | None) -> None:
        records = variants["record"].to_numpy()
        self._checked += np.bincount(records, minlength=len(self._checked))
        if not mismatch.any():
            return
        self._mismatched += np.bincount(records[mismatch], minlength=len(self._checked))
        rows = variants.filter(mismatch)
        self._problems += map(self._problem, rows.head(_MISMATCHES_NAMED - len(self._problems)).to_dicts())
        if source is None and mismatch.all():
            raise InputError(self._problems[0]).mended_by("change")
        # One record may be another version, as the chrM of hg19 is. Last comes the whole reference.
        wrong, checked = (np.append(counts, counts.sum()) for counts in (self._mismatched, self._checked))
        for record in np.flatnonzero((wrong >= _FEWEST_MISMATCHES) & (wrong > _MISMATCH_SHARE * checked)):
            row = (rows.filter(record=record) if record in rows["record"] else rows).row(0, named=True)
            error = InputError(
                f"{self._problem(row)}. {wrong[record]:,} of {checked[record]:,} variants differ; {_REMEDY}",
                source,
                row["line"],
            )
            raise error if source else error.mended_by("change")

    def _problem(self, row: dict[str, Any]) -> str:
        """Why a variant is a mismatch, and for a typed one what may have been meant."""
        record, position, ref, alt = row["record"], row["variant_position"], row["ref"], row["alt"]
        name, size = self.reference.ids[record], self.reference.lengths[record]
        actual, swapped = (
            dna(self.reference.stretch(record, position - 1, position - 1 + len(allele)))
            for allele in (ref, alt)
        )
        if not 1 <= position <= size or ref in (actual, "N"):
            return f"{row['variant'][:60]} lies outside {name!r}, which has {size:,} bases"
        guesses = {
            "the bases may be swapped": alt == swapped and len(alt) >= len(ref),
            "they may be those of the other strand": reverse_complement(ref) == actual,
            "positions count along the sequence as it is given, and not by Sprinzl numbers": row.get(
                "is_numbered"
            ),
        }
        hint = ", or ".join(guess for guess, holds in guesses.items() if holds and row["line"] is None)
        holder = repr(name)
        if row.get("reverse"):
            ref, actual, holder = reverse_complement(ref), reverse_complement(actual), "the tRNA"
        if row.get("in_rna"):
            ref, actual = ref.replace("T", "U"), actual.replace("T", "U")
        there = f"where {holder} has {actual[:_BASES_SHOWN]}" + f" ({hint})" * bool(hint)
        return f"{row['variant'][:60]} has {ref[:_BASES_SHOWN]} at position {position:,}, {there}"


def no_vcf() -> list[pl.Expr]:
    """The columns that only a VCF fills."""
    return [value.alias(name) for name, value in (no_samples() | {"filter": pl.lit(None, pl.String)}).items()]


def _named(alleles: pl.DataFrame) -> pl.DataFrame:
    """Add a VCF's `inserted` and `variant`, which is short and can be typed back as a change."""
    ref, alt, kind, first, length = map(pl.col, ["ref", "alt", "kind", "first", "length"])
    spelled = pl.concat_str("chrom", pl.lit(":"), "variant_position", ref, pl.lit(">"), alt)
    alleles = alleles.with_columns(variant=spelled, inserted=alt)
    is_long = pl.max_horizontal(pl.col("ref", "alt").str.len_bytes()) > LONGEST_ALLELE
    needs_span = is_long | kind.is_not_null()
    # The base before an insertion or a deletion is in both alleles. At a telomere it is an N off the record.
    padded = kind.is_null() & (is_long | (ref == "N")) & (ref.str.head(1) == alt.str.head(1)) & (ref != alt)
    if not alleles.select((needs_span | (ref == "N")).any()).item():
        return alleles
    inserted = pl.when(kind.is_null()).then(alt.str.slice(padded.cast(pl.Int64))).otherwise(pl.lit(""))
    alleles = alleles.with_columns(first=first + padded, length=length - padded, inserted=inserted)

    size, last = pl.col("inserted").str.len_bytes(), first + length - 1
    new = pl.when(size > LONGEST_ALLELE).then(pl.format("N[{}]", size)).otherwise("inserted")
    span = pl.when(length == 1).then(first.cast(pl.String)).otherwise(pl.format("{}_{}", first, last))
    edit = (
        pl.when(length == 0)
        .then(pl.format("{}_{}ins{}", last, first, new))
        .when(size == 0)
        .then(span + kind.fill_null("del"))
        .otherwise(pl.format("{}delins{}", span, new))
    )
    return alleles.with_columns(
        variant=pl.when(needs_span).then(pl.col("chrom") + ":" + edit).otherwise("variant")
    )


def _abridged(name: str) -> pl.Expr:
    allele = pl.col(name)
    return (
        pl.when(allele.str.len_bytes() > LONGEST_ALLELE)
        .then(allele.str.head(LONGEST_ALLELE) + "...")
        .otherwise(allele)
    )
