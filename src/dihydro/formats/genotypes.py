"""The sample columns of a VCF: who carries an allele, and at what fraction.

These functions take the alleles of `formats/variants.py`, where `samples` is the rest of a line after FORMAT.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dihydro.errors import InputError
from dihydro.formats.read_summary import counted
from dihydro.kernels import kernel
from dihydro.sequences import Indices

_FRACTION_KEYS = ("AF", "VAF", "HL", "AD")  # the first that has a value is taken
_HAS_GENOTYPES = pl.col("format").str.contains('^"?GT(:|"|$)') & (pl.col("samples") != "")
_TAB, _NEWLINE, _COLON, _ZERO, _SLASH, _BAR, _DOT, _QUOTE, _SPACE = b'\t\n:0/|." '


def with_carriers(alleles: pl.DataFrame, names: list[str], source: str) -> pl.DataFrame:
    """Add `carriers`, which is null without genotypes, and for a VCF of one sample that sample's columns."""
    alleles = alleles.with_columns(names=pl.lit(None, pl.String), **no_samples())
    if alleles["samples"].null_count() == len(alleles):
        return alleles
    lines = alleles.with_row_index().filter(_HAS_GENOTYPES, allele=1)
    line_of, _, numbers, sample_counts = _carried(lines)
    if (unknown := line_of[numbers > lines["alleles"].to_numpy()[line_of]]).size:
        reason = "a genotype names no allele of this line; write it like 0/1, where 1 is the first ALT"
        raise InputError(reason, source, lines["line"][int(unknown[0])])
    names = names or [str(number + 1) for number in range(sample_counts.max(initial=1))]  # with no header
    if (uneven := np.flatnonzero(sample_counts != len(names))).size:
        reason = f"the file has {counted(len(names), 'sample')}, and this line {sample_counts[uneven[0]]:,}"
        raise InputError(f"{reason}; it may be truncated", source, lines["line"][int(uneven[0])])

    carriers = np.bincount(lines["index"].to_numpy()[line_of] + numbers - 1, minlength=len(alleles))
    alleles = alleles.with_columns(
        carriers=pl.when(_HAS_GENOTYPES).then(pl.Series(carriers)), names=pl.lit("\t".join(names))
    )
    return _with_sample(alleles.with_columns(sample="names")) if len(names) == 1 else alleles


def each_carrier(alleles: pl.DataFrame) -> pl.DataFrame:
    """A row for each sample that carries each allele, with that sample's columns."""
    alleles = alleles.filter(_HAS_GENOTYPES)
    rows, samples, numbers, sample_counts = _carried(alleles)
    wanted = numbers == alleles["allele"].to_numpy()[rows]
    rows, samples = rows[wanted], samples[wanted]
    cells, names = (alleles[name].str.split("\t").explode() for name in ("samples", "names"))
    picks = (np.cumsum(sample_counts) - sample_counts)[rows] + samples
    return _with_sample(alleles[rows].with_columns(samples=cells.gather(picks), sample=names.gather(picks)))


def no_samples() -> dict[str, pl.Expr]:
    schema = {"carriers": pl.Int64, "sample": pl.String, "genotype": pl.String, "allele_fraction": pl.Float64}
    return {name: pl.lit(None, dtype) for name, dtype in schema.items()}


def _with_sample(alleles: pl.DataFrame) -> pl.DataFrame:
    """Fill in the genotype and the allele fraction, where `samples` is one sample's cell."""
    keys = pl.col("format").str.strip_chars('" ').str.split(":")
    formats = alleles.select(pl.col("format").unique()).with_columns(keys=keys).drop_nulls()
    fields = pl.col("samples").str.strip_chars('" \t').str.split(":")

    def field(key: str) -> pl.Expr:
        indices = {format: keys.index(key) for format, keys in formats.iter_rows() if key in keys}
        if not indices:
            return pl.lit(None, pl.String)
        index = pl.col("format").replace_strict(indices, default=None, return_dtype=pl.Int64)
        return pl.col("fields").list.get(index, null_on_oob=True)

    present = [key for key in _FRACTION_KEYS if formats["keys"].list.contains(key).any()]
    values = {key: field(key).str.split(",").cast(pl.List(pl.Float64), strict=False) for key in present}
    parsed = alleles.with_columns(fields=fields).with_columns(genotype=field("GT"), **values)
    fraction = pl.coalesce(*map(_fraction, present), pl.lit(None, pl.Float64)).round_sig_figs(6)
    return parsed.with_columns(allele_fraction=fraction).drop("fields", *present)


def _fraction(key: str) -> pl.Expr:
    """The allele's fraction by one FORMAT field, which has a value for each ALT, or first one for REF."""
    values, allele, alleles = pl.col(key).list, pl.col("allele"), pl.col("alleles")
    after_ref = pl.when(values.len() == alleles + 1).then(values.get(allele, null_on_oob=True))
    if key == "AD":  # read depths
        return (after_ref / values.sum()).fill_nan(None)
    # mutserve lists only the ALTs that the sample has, in its genotype's order: the commoner first.
    by_genotype = (values.len() < alleles) | pl.col("genotype").eq_missing("2/1")
    commoner = pl.col("genotype").str.extract("([1-9][0-9]*)").cast(pl.Int64, strict=False)
    index = pl.when(by_genotype).then((allele != commoner).cast(pl.Int64)).otherwise(allele - 1)
    return after_ref.when(values.len() <= alleles).then(values.get(index, null_on_oob=True)).fill_nan(None)


def _carried(lines: pl.DataFrame) -> tuple[Indices, Indices, Indices, Indices]:
    """The line, sample and allele number of each ALT in a genotype, and how many samples each line has."""
    text = np.frombuffer(lines["samples"].str.join("\n").cast(pl.Binary).item() + b"\n", np.uint8)
    found, sample_counts = np.empty((len(text) // 2, 3), np.int32), np.zeros(len(lines), np.int64)
    too_high = int(lines["alleles"].to_numpy().max(initial=0)) + 1
    count = _scan_genotypes(text, too_high, found, sample_counts) if len(lines) else 0
    line_of, samples, numbers = found[:count].T.astype(np.int64)
    return line_of, samples, numbers, sample_counts


@kernel
def _scan_genotypes(
    text: NDArray[np.uint8], too_high: int, found: NDArray[np.int32], sample_counts: Indices
) -> int:
    """Fill `found` and count its rows. What is no allele's number is given as `too_high`."""
    last_seen = np.full(too_high + 1, -1)  # the cell that last had each allele, as 1/1 is one carrier
    count = cell = line = sample = number = 0
    in_genotype = True
    for char in text:
        ends_cell = char in (_TAB, _NEWLINE)
        if in_genotype:
            if not (ends_cell or char in (_SLASH, _BAR, _COLON, _DOT, _QUOTE, _SPACE)):
                digit = int(np.int64(char) - _ZERO)
                number = 10 * number + digit if 0 <= digit <= 9 else too_high
                number = too_high if number > too_high else number
                continue
            if number and last_seen[number] != cell:
                found[count, 0], found[count, 1], found[count, 2] = line, sample, number
                last_seen[number], count = cell, count + 1
            number, in_genotype = 0, char != _COLON
        if ends_cell:
            cell, sample, in_genotype = cell + 1, sample + 1, True
            if char == _NEWLINE:
                sample_counts[line], line, sample = sample, line + 1, 0
    return count
