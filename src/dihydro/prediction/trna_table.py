"""The rows of `dihydro trnas`: each tRNA's place, identity, structure and numbering."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, product

import numpy as np
import polars as pl

from dihydro.lineages import LINEAGES
from dihydro.sequences import LETTERS, A, Batch, C, G, Indices, N, U
from dihydro.trna.anticodons import AMINO_ACIDS, ANTICODON, amino_acids
from dihydro.trna.cloverleaves import Cloverleaves
from dihydro.trna.sprinzl import COLUMN, INTRON, LABELS, PAIRS, SELENOCYSTEINE_PAIRS, columns_of

_ANTICODONS = ["".join(letters) for letters in product(LETTERS, repeat=3)]
_PAIRS = PAIRS | SELENOCYSTEINE_PAIRS
_OPENING, _CLOSING = np.array(columns_of(_PAIRS)), np.array(columns_of(_PAIRS.values()))
_CAN_PAIR = np.zeros((N + 2, N + 2), np.bool_)
_CAN_PAIR[[A, U, C, G, G, U], [U, A, G, C, U, G]] = True


def texts(choices: Sequence[str | None], picks: Indices) -> pl.Series:
    """A column of text. Negative picks count from the end."""
    return pl.Series(list(choices), dtype=pl.String).gather(picks)


def identities(found: Cloverleaves, lineages: Indices) -> tuple[pl.Series, pl.Series]:
    """Amino acids and anticodons, null where a fragment lacks the anticodon."""
    read = amino_acids(
        found.aligned, *(lineages == LINEAGES.index(name) for name in ("mitochondrion", "bacteria"))
    )
    word = found.aligned[:, ANTICODON].clip(max=N).astype(np.int64) @ (25, 5, 1)
    word[(found.sites[:, ANTICODON] < 0).any(axis=1)] = -1
    return texts([*AMINO_ACIDS, None], read), texts([*_ANTICODONS, None], word)


def trna_table(batch: Batch, found: Cloverleaves, lineages: Indices) -> pl.DataFrame:
    amino_acid, anticodon = identities(found, lineages)
    start = batch.positions_of(found.first, found.records)
    end = start + found.last - found.first
    # Each column's distance from the 5′ end. Few tRNAs differ in that, so their texts are made once.
    steps = np.abs(found.sites - np.where(found.reverse, found.last, found.first)[:, None])
    steps = np.where(found.sites >= 0, steps, -1).astype(np.int16)
    layouts = [_layout(key) for key in steps.view(f"V{steps.shape[1] * 2}").ravel().tolist()]
    introns = [
        _place(spans, *own) if spans else None
        for (_, spans), *own in zip(
            layouts, start.tolist(), end.tolist(), found.reverse.tolist(), strict=True
        )
    ]
    return pl.DataFrame(
        {
            "sequence_id": texts(batch.ids, found.records),
            "start": start,
            "end": end,
            "strand": texts("+-", found.reverse.astype(np.int64)),
            "amino_acid": amino_acid,
            "anticodon": anticodon,
            "intron": pl.Series(introns, dtype=pl.String),
            "lineage": texts([*LINEAGES, None], lineages),
            "score": found.scores,
            "structure": _structures(found, steps, end - start + 1),
            "sprinzl": pl.Series([labels for labels, _ in layouts], dtype=pl.String),
        }
    )


@lru_cache(4096)
def _layout(key: bytes) -> tuple[str, list[tuple[int, int]]]:
    """The labels from 5′ to 3′, and the first and last step of each intron."""
    steps = np.frombuffer(key, np.int16)
    labels = np.full(steps.max() + 1, INTRON, object)
    labels[steps[steps >= 0]] = np.array(LABELS)[steps >= 0]
    exons = steps[steps >= 0].tolist()
    return ",".join(labels), [(a + 1, b - 1) for a, b in pairwise(exons) if b - a > 1]


def _place(spans: list[tuple[int, int]], start: int, end: int, reverse: bool) -> str:
    places = sorted((end - b, end - a) if reverse else (start + a, start + b) for a, b in spans)
    return ",".join(f"{low}-{high}" for low, high in places)


def _structures(found: Cloverleaves, steps: np.ndarray, sizes: Indices) -> pl.Series:
    """Dot-bracket. A pair of the cloverleaf is shown only if its bases can pair."""
    paired = _CAN_PAIR[found.aligned[:, _OPENING], found.aligned[:, _CLOSING]]
    paired[:, len(PAIRS) :] &= found.aligned[:, [COLUMN["5a"]]] < N
    ends = np.cumsum(sizes + 1)
    text = np.full(sizes.sum() + len(sizes), ord("."), np.uint8)
    text[ends - 1] = ord("\n")
    starts = (ends - sizes - 1)[:, None]
    text[(starts + steps[:, _OPENING])[paired]] = ord("(")
    text[(starts + steps[:, _CLOSING])[paired]] = ord(")")
    return pl.Series(text.tobytes().decode().splitlines(), dtype=pl.String)
