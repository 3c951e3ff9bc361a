"""The rows of `dihydro trnas`: each tRNA's place, identity, structure and numbering."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
import polars as pl

from dihydro.prediction.columns import lineage_names, sources, strands, texts
from dihydro.prediction.genes import Genes
from dihydro.prediction.naming import Named
from dihydro.sequences import A, C, G, Indices, N, U
from dihydro.trna.cloverleaves import GAP, Cloverleaves
from dihydro.trna.sprinzl import COLUMN, INTRON, LABELS, PAIRS, SELENOCYSTEINE_PAIRS, columns_of

_PAIRS = PAIRS | SELENOCYSTEINE_PAIRS
_OPENING, _CLOSING = np.array(columns_of(_PAIRS)), np.array(columns_of(_PAIRS.values()))
_CAN_PAIR = np.zeros((GAP + 1, GAP + 1), np.bool_)
_CAN_PAIR[[A, U, C, G, G, U], [U, A, G, C, U, G]] = True


def trna_table(named: Named, rows: Indices) -> pl.DataFrame:
    """A row for each of these cloverleaves. Columns that begin with _ are for the BED and GFF3 writers."""
    found, names, record_of = named.cloverleaves.take(rows), named.names[rows], named.record_of[rows]
    steps, starts, ends = steps_from_five_prime(found), named.starts[rows], named.ends[rows]
    exons = _exons(named, rows)
    # The writers need the record's length for a gene across its origin, and only for that.
    circles = pl.Series(named.records.lengths[record_of]).set(pl.Series(starts <= ends), None)
    return pl.DataFrame(
        {
            "sequence_id": texts(named.records.ids, record_of),
            "start": starts,
            "end": ends,
            "strand": strands(named.reverse[rows]),
            "amino_acid": names["amino_acid"],
            "anticodon": names["anticodon"],
            "intron": _introns(exons, circles),
            "lineage": lineage_names(named.classification.lineages[rows]),
            "score": found.scores,
            "structure": structures(found, steps),
            "sprinzl": pl.Series([",".join(labels) for labels in labels_along(steps)], dtype=pl.String),
            "gene": names["gene"],
            "status": texts(["gene", "pseudogene"], found.pseudogene.astype(np.int64)),
            "source": sources(named.records, record_of),
            "isotype": names["isotype"],
            "organism": named.organism_names.gather(named.organism_of[rows]),
            "_exons": exons,
            "_record_length": circles,
        }
    )


def steps_from_five_prime(found: Cloverleaves) -> np.ndarray:
    """[cloverleaf, column]: how far the base lies from the 5′ end, introns included, or -1."""
    return np.where(found.sites >= 0, found.sites - found.five_prime[:, None], -1).astype(np.int16)


def labels_along(steps: np.ndarray) -> list[tuple[str, ...]]:
    """The Sprinzl label of each base from 5′ to 3′. Few tRNAs differ in that, so each list is made once."""
    return [_labels(row.tobytes()) for row in steps]


@lru_cache(1024)
def _labels(row: bytes) -> tuple[str, ...]:
    steps = np.frombuffer(row, np.int16)
    labels = np.full(steps.max() + 1, INTRON, object)
    labels[steps[steps >= 0]] = np.array(LABELS, object)[steps >= 0]
    return tuple(labels)


def structures(found: Cloverleaves, steps: np.ndarray) -> pl.Series:
    """Write each structure in dot-bracket notation, with only the pairs that its bases can form."""
    paired = _CAN_PAIR[found.aligned[:, _OPENING], found.aligned[:, _CLOSING]]
    selenocysteine = found.aligned[:, [COLUMN["5a"]]] < N
    paired[:, len(PAIRS) :] &= selenocysteine
    line_ends = np.cumsum(found.lengths + 1)
    line_starts = (line_ends - found.lengths - 1)[:, None]
    text = np.full(found.lengths.sum() + len(found), ord("."), np.uint8)
    text[line_ends - 1] = ord("\n")
    text[(line_starts + steps[:, _OPENING])[paired]] = ord("(")
    text[(line_starts + steps[:, _CLOSING])[paired]] = ord(")")
    return pl.Series(text.tobytes().decode().splitlines(), dtype=pl.String)


def _exons(genes: Genes, rows: Indices) -> pl.Series:
    """For each tRNA, the start and end of each run of neighbouring bases, in the record's order."""
    sites = genes.cloverleaves.sites[rows]
    owners, sites = np.nonzero(sites >= 0)[0], sites[sites >= 0]
    positions = genes.positions_of(sites, rows[owners])
    breaks = (np.diff(owners) != 0) | (np.abs(np.diff(positions)) != 1)
    opens, closes = np.append(True, breaks)[: len(sites)], np.append(breaks, True)[: len(sites)]
    owners, one_end, other_end = owners[opens], positions[opens], positions[closes]
    in_record_order = sites[opens] * np.where(genes.reverse[rows[owners]], -1, 1)
    exons = pl.DataFrame(
        {"row": owners, "start": np.minimum(one_end, other_end), "end": np.maximum(one_end, other_end)}
    )[np.lexsort((in_record_order, owners))]
    return exons.group_by("row", maintain_order=True).agg(exons=pl.struct("start", "end"))["exons"]


def _introns(exons: pl.Series, circles: pl.Series) -> pl.Series:
    """Write each gene's introns, such as `238-255`. The origin of a circle within an exon is no intron."""
    introns: list[str | None] = [None] * len(exons)
    spliced = np.flatnonzero(exons.list.len().to_numpy() > 1)
    for row, its_exons in zip(spliced.tolist(), exons.gather(spliced).to_list(), strict=True):
        spans = []
        for before, after in pairwise(its_exons):
            first = 1 if before["end"] == circles[row] else before["end"] + 1
            last = after["start"] - 1 or circles[row]
            if first != after["start"]:
                spans.append(f"{first}-{last}")
        introns[row] = ",".join(spans) or None
    return pl.Series(introns, dtype=pl.String)
