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
from dihydro.prediction.variants.reference import Reference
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
        self.reference, self._ids = reference, pl.Series(reference.ids, dtype=pl.String)
        self._checked, self._mismatched = np.zeros((2, len(reference.ids)), np.int64)  # lines by record
        self._mismatch_count = 0
        self._problems: list[str] = []
        self._remarks: list[str] = []

    def notes(self) -> list[str]:
        if not (count := self._mismatch_count):
            return self._remarks
        named = "; ".join(self._problems) + "; and others" * (count > len(self._problems))
        return [f"{counted(count, 'variant')} with a mismatch, and not tried: {named}.", *self._remarks]

    def place_vcf(self, frames: Iterable[pl.DataFrame], vcf: VcfSummary) -> Iterator[pl.DataFrame]:
        """Alleles on chromosomes that the reference lacks are counted and left out."""
        unplaced = Counter[str]()
        for alleles in frames:
            chroms = alleles["chrom"].unique(maintain_order=True)
            records = pl.Series([self._contig(chrom, vcf) for chrom in chroms], dtype=pl.Int64)
            alleles = alleles.with_columns(record=pl.col("chrom").replace_strict(chroms, records))
            if records.has_nulls():
                elsewhere = alleles.filter(pl.col("record").is_null())["chrom"]
                unplaced.update(dict(elsewhere.value_counts(sort=True).rows()))
            alleles = alleles.drop_nulls("record").rename({"position": "variant_position"})
            variants = self._placed(_named(alleles, self.reference), vcf.source)
            kept = variants.filter(pl.col("mismatch") | pl.col("carriers").ne_missing(0))
            vcf.uncarried += len(variants) - len(kept)
            yield kept
        if unplaced:
            problem = self.reference.no_such_record(next(iter(unplaced)))
            if not self._checked.any() and all(self._contig(chrom, vcf) is None for chrom in vcf.lengths):
                raise InputError(f"{problem}; {_REMEDY}, with its ids spelled alike", vcf.source)
            count = f"{counted(unplaced.total(), 'variant')} on {counted(len(unplaced), 'other chromosome')}"
            self._remarks.append(f"{vcf.source}: {count} left out, as {problem}.")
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
        resolver = Resolver(self.reference, groups)
        typed = pl.DataFrame(map(resolver.as_allele, changes), infer_schema_length=None)
        typed = typed.with_columns(*no_vcf(), pl.col("kind").cast(pl.String), line=None)
        is_long = pl.col("variant").str.contains(f"(?i)[ACGTUN]{{{LONGEST_ALLELE + 1}}}")
        return self._placed(_named_by_span(typed, is_long, self.reference), None)

    def _placed(self, variants: pl.DataFrame, source: str | None) -> pl.DataFrame:
        """Compare each REF with the reference, and refuse them all if it must be another."""
        reference, fits = self.reference, self._fits(variants, is_typed=source is None)
        records, positions, lengths = map(np.asarray, variants["record", "variant_position", "length"])
        sizes = reference.lengths[records]
        rows, indices = spans(positions - 1, variants["ref"].str.len_bytes().cast(pl.Int64).to_numpy() * fits)
        actual = reference.bases_at(reference.offsets[records[rows]] + indices % sizes[rows])
        stated = encode(variants["ref"].filter(fits).str.join("").item())
        mismatch = ~fits
        mismatch[rows[(stated != actual) & (stated != N) & (actual != N)]] = True  # N contradicts nothing
        if not fits.all():  # a VCF gives a telomere the REF N, just off its chromosome
            is_unknown = ((variants["ref"] == "N") & variants["kind"].is_null()).to_numpy()
            mismatch &= ~(is_unknown & ((positions == 0) | (positions == sizes + 1)))
        self._count(variants, mismatch, source)

        return variants.with_columns(
            _abridged(variants["ref"]),
            _abridged(variants["alt"]),
            sequence_id=self._ids.gather(records),
            start=pl.when(pl.Series(fits & ~mismatch)).then(pl.col("first") - 1),
            length=lengths + sizes * (lengths < 0),
            mismatch=mismatch,
        )

    def _fits(self, variants: pl.DataFrame, is_typed: bool) -> np.ndarray:
        """Which lie on their records. The resolver has judged a typed range across the origin already."""
        records, firsts, lengths = map(np.asarray, variants["record", "first", "length"])
        sizes = self.reference.lengths[records]
        starts_within = (firsts >= 1) & (firsts <= sizes + (lengths == 0)) & (np.abs(lengths) <= sizes)
        fits = starts_within & (lengths >= 0) & (firsts + lengths - 1 <= sizes)
        for row in np.flatnonzero(starts_within & ~fits):
            wraps = lengths[row] < 0 and self.reference.may_wrap(records[row], lengths[row] + sizes[row])
            fits[row] = is_typed or wraps or self.reference.is_circular(records[row])
        return fits

    def _count(self, variants: pl.DataFrame, mismatch: np.ndarray, source: str | None) -> None:
        records = variants["record"].to_numpy()
        is_new_line = variants["line"].cast(pl.Int64).diff().ne_missing(0).to_numpy()  # ALTs share a REF
        self._checked += np.bincount(records[is_new_line], minlength=len(self._checked))
        if not mismatch.any():
            return
        self._mismatched += np.bincount(records[mismatch & is_new_line], minlength=len(self._checked))
        self._mismatch_count += int(mismatch.sum())
        rows = variants.filter(mismatch)
        self._problems += map(self._problem, rows.head(_MISMATCHES_NAMED - len(self._problems)).to_dicts())
        if source is None and mismatch.all():
            raise InputError(self._problems[0]).mended_by("change")
        # One record may be another version, as the chrM of hg19 is. Last comes the whole reference.
        wrong, checked = (np.append(counts, counts.sum()) for counts in (self._mismatched, self._checked))
        for record in np.flatnonzero((wrong >= _FEWEST_MISMATCHES) & (wrong > _MISMATCH_SHARE * checked)):
            row = (rows.filter(record=record) if record in rows["record"] else rows).row(0, named=True)
            share = f"{wrong[record]:,} of {checked[record]:,} variants differ"
            error = InputError(f"{self._problem(row)}. {share}; {_REMEDY}", source, row["line"])
            raise error if source else error.mended_by("change")

    def _problem(self, row: dict[str, Any]) -> str:
        """Why a variant is a mismatch, and what may have been meant."""
        record, position, ref, alt = row["record"], row["variant_position"], row["ref"], row["alt"]
        name, size = self.reference.ids[record], self.reference.lengths[record]
        actual, swapped = (
            dna(self.reference.stretch(record, position - 1, position - 1 + len(allele)))
            for allele in (ref, alt)
        )
        if not 1 <= position <= size or ref in (actual, "N"):
            return f"{row['variant'][:60]} lies outside {name!r}, which has {size:,} bases"
        counting = "positions count along the sequence as it is given, and not by Sprinzl numbers"
        guesses = {
            "the bases may be swapped": alt == swapped and len(alt) >= len(ref),
            "they may be those of the other strand": reverse_complement(ref) == actual and not row["line"],
            counting: row.get("is_bare"),
        }
        hint = ", or ".join(guess for guess, holds in guesses.items() if holds)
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


def spelled(chrom: str) -> pl.Expr:
    """A variant's name, such as chr6:123A>G, by the column `chrom` and those of its alleles."""
    return pl.concat_str(chrom, pl.lit(":"), "variant_position", "ref", pl.lit(">"), "alt")


def _named(alleles: pl.DataFrame, reference: Reference) -> pl.DataFrame:
    """Add a VCF's `inserted` and `variant`, which is short and can be typed back as a change."""
    ref, alt, kind, first, length = map(pl.col, ["ref", "alt", "kind", "first", "length"])
    alleles = alleles.with_columns(variant=spelled("chrom"), inserted=alt)
    is_long = pl.max_horizontal(pl.col("ref", "alt").str.len_bytes()) > LONGEST_ALLELE
    if not alleles.select((is_long | kind.is_not_null() | (ref == "N")).any()).item():
        return alleles
    # The base before an insertion or a deletion is in both alleles. At a telomere it is an N off the record.
    padded = kind.is_null() & (is_long | (ref == "N")) & (ref.str.head(1) == alt.str.head(1)) & (ref != alt)
    inserted = pl.when(kind.is_null()).then(alt.str.slice(padded.cast(pl.Int64))).otherwise(pl.lit(""))
    alleles = alleles.with_columns(first=first + padded, length=length - padded, inserted=inserted)
    return _named_by_span(alleles, is_long | kind.is_not_null(), reference)


def _named_by_span(variants: pl.DataFrame, chosen: pl.Expr, reference: Reference) -> pl.DataFrame:
    """Rename the chosen variants as HGVS would, such as chrM:3201_4500del."""
    first, length, count = pl.col("first"), pl.col("length"), pl.col("inserted").str.len_bytes()
    circles = [record for record in variants["record"].unique() if reference.is_circular(record)]
    size, last = pl.lit(pl.Series(reference.lengths[variants["record"].to_numpy()])), first + length - 1
    last -= size * (pl.col("record").is_in(circles) & (last > size) & (length < size))
    new = pl.when(count > LONGEST_ALLELE).then("N[" + count.cast(pl.String) + "]").otherwise("inserted")
    left, right = first.cast(pl.String), last.cast(pl.String)
    span = pl.when(length == 1).then(left).otherwise(left + "_" + right)
    edit = (
        pl.when(length == 0)
        .then(right + "_" + left + "ins" + new)
        .when(count == 0)
        .then(span + pl.col("kind").fill_null("del"))
        .otherwise(span + "delins" + new)
    )
    name = pl.col("chrom") + ":" + edit
    return variants.with_columns(variant=pl.when(chosen).then(name).otherwise("variant"))


def _abridged(alleles: pl.Series) -> pl.Series:
    is_long = alleles.str.len_bytes() > LONGEST_ALLELE
    return (alleles.str.head(LONGEST_ALLELE) + "...").zip_with(is_long, alleles) if is_long.any() else alleles
