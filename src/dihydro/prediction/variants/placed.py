"""Find the user's variants in the reference, and refuse any that does not agree with it."""

from collections import Counter

import numpy as np
import polars as pl

from dihydro.errors import InputError
from dihydro.prediction.columns import texts
from dihydro.prediction.variants.reference import Reference
from dihydro.sequences import Bases, N, decode, encode, spans

_BASES_SHOWN = 20


def place_vcf(
    alleles: pl.DataFrame, reference: Reference, source: str, unplaced: Counter[str]
) -> pl.DataFrame:
    """Like `place_changes`. Alleles on chromosomes that the reference lacks are counted in `unplaced`."""
    variants = _with_records(alleles, reference)
    unplaced.update(
        dict(variants.filter(pl.col("record").is_null())["chrom"].value_counts(sort=True).iter_rows())
    )
    variants = variants.drop_nulls("record").with_columns(
        variant=pl.concat_str("chrom", pl.lit(":"), "position", "ref", pl.lit(">"), "alt"),
        length=pl.col("ref").str.len_bytes().cast(pl.Int64),
    )
    return _checked(variants, reference, source)


def place_changes(changes: pl.DataFrame, reference: Reference) -> pl.DataFrame:
    """The changes with their `sequence_id`, and the `place` where the bases that they replace begin."""
    variants = _with_records(changes, reference)
    if len(unplaced := variants.filter(pl.col("record").is_null())):
        variant, chrom = unplaced.select("variant", "chrom").row(0)
        raise InputError(f"{variant[:60]}: {reference.no_such_record(chrom)}").mended_by("change")
    variants = _checked(variants.with_columns(line=None), reference, None)
    alts = [
        decode(reference.bases_at(np.arange(place, place + length))) * 2 if duplicates else alt
        for place, length, alt, duplicates in variants.select(
            "place", "length", "alt", "duplicates"
        ).iter_rows()
    ]
    return variants.with_columns(alt=pl.Series(alts, dtype=pl.String))


def _with_records(variants: pl.DataFrame, reference: Reference) -> pl.DataFrame:
    chroms = variants["chrom"].unique(maintain_order=True)
    records = pl.Series([reference.record_named(chrom) for chrom in chroms], dtype=pl.Int64)
    return variants.with_columns(
        record=pl.col("chrom").replace_strict(chroms, records, return_dtype=pl.Int64)
    )


def _checked(variants: pl.DataFrame, reference: Reference, source: str | None) -> pl.DataFrame:
    records, lengths = variants["record"].to_numpy(), variants["length"].to_numpy()
    places = reference.offsets[records] + variants["position"].to_numpy() - 1

    def refuse(row: int, problem: str) -> InputError:
        remedy = "give the reference that the variants were called against"
        if variants["chrom"][row] is None:
            remedy = "count along the sequence as it is given, and not by Sprinzl numbers"
        error = InputError(
            f"{variants['variant'][row][:60]} {problem}; {remedy}", source, variants["line"][row]
        )
        return error if source else error.mended_by("change")

    beyond = (places < reference.offsets[records]) | (places + lengths > reference.offsets[records + 1])
    if beyond.any():
        row = int(beyond.argmax())
        size = np.diff(reference.offsets)[records[row]]
        raise refuse(row, f"lies outside {reference.ids[records[row]]!r}, which has {size:,} bases")

    spelled = lengths * variants["ref"].is_not_null().to_numpy()
    rows, own_places = spans(places, spelled)
    actual = reference.bases_at(own_places)
    # A masked or ambiguous base of the reference contradicts nothing.
    differs = (encode(variants["ref"].str.join("").item()) != actual) & (actual != N)
    if differs.any():
        row = int(rows[differs.argmax()])
        ref, position = variants["ref"][row], variants["position"][row]
        there = f"{reference.ids[records[row]]!r} has {_spelled_like(ref, actual[rows == row])}"
        raise refuse(row, f"has {ref[:_BASES_SHOWN]} at position {position:,}, where {there}")

    used, picks = np.unique(records, return_inverse=True)
    return variants.with_columns(
        sequence_id=texts([reference.ids[record] for record in used], picks), place=places
    )


def _spelled_like(ref: str, bases: Bases) -> str:
    letters = decode(bases[:_BASES_SHOWN])
    return letters if "U" in ref else letters.replace("U", "T")
