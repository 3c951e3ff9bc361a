"""The fourth stage: what each tRNA is called. It follows the organism, whose genetic code it needs."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl

from dihydro.lineages import LINEAGES
from dihydro.prediction.columns import texts
from dihydro.prediction.inference import Inferred
from dihydro.sequences import LETTERS, Indices, N
from dihydro.trna.anticodons import AMINO_ACIDS, ANTICODON, amino_acids, isotype_names
from dihydro.trna.cloverleaves import Cloverleaves

MAX_NAMES_COMPARED = 4_000_000  # 8 bytes each, so that memory stays flat on any number of reads
_LONGEST_LONE_RECORD = 200  # a tRNA with its intron or its adapters

_ANTICODONS = ["".join(letters) for letters in product(LETTERS, repeat=3)]


@dataclass(frozen=True)
class Named(Inferred):
    # A row for each cloverleaf: amino_acid, anticodon, isotype, trna (such as Phe-GAA), gene, and `alone`,
    # which says that the record is little more than this tRNA.
    names: pl.DataFrame


class UniqueNames:
    """Numbers a name that was given before in the same scope: x, x.2, x.3."""

    def __init__(self) -> None:
        self._given = np.empty(0, np.uint64)  # sorted keys, one for each time

    def give(self, names: pl.Series, scopes: Indices | None = None) -> pl.Series:
        scopes = np.zeros(len(names), np.int64) if scopes is None else scopes
        keys = names.hash().to_numpy() ^ scopes.astype(np.uint64)
        order = np.argsort(keys, kind="stable")
        ordered = keys[order]
        times = np.empty(len(names), np.int64)
        earlier_here = np.arange(len(names)) - np.searchsorted(ordered, ordered)
        before, after = (np.searchsorted(self._given, ordered, side) for side in ("left", "right"))
        times[order] = after - before + earlier_here + 1
        if len(self._given) < MAX_NAMES_COMPARED:
            self._given = np.insert(self._given, before, ordered)
        repeated = np.flatnonzero(times > 1)
        if not len(repeated):
            return names
        numbered = names.gather(repeated) + "." + pl.Series(times[repeated]).cast(pl.String)
        # A record may be called x.2 in its own right, so the new names are checked in turn.
        return names.clone().scatter(repeated, self.give(numbered, scopes[repeated]))


def name_genes(inferred: Inferred, unique: UniqueNames) -> Named:
    """A gene has the annotation's name, else its record's id, with its start and kind in a longer record."""
    records, record_of = inferred.records, inferred.record_of
    identity = identities(inferred.cloverleaves, inferred.classification.lineages)
    alone = (records.lengths[record_of] <= _LONGEST_LONE_RECORD) & (np.bincount(record_of)[record_of] == 1)
    genes = texts(records.ids, record_of)
    if not alone.all():
        start = pl.Series(inferred.starts).cast(pl.String)
        kind = (identity["isotype"] + "-" + identity["anticodon"]).fill_null("tRNA")
        genes = genes.zip_with(pl.Series(alone), genes + "_" + start + "_" + kind)

    # An annotation's name need be unique only in its own input, so that every strain keeps its alaT.
    annotated = pl.Series(inferred.annotated_names, dtype=pl.String)
    scopes = np.where(annotated.is_null().to_numpy(), 0, records.input_numbers(record_of))
    genes = unique.give(annotated.fill_null(genes).str.replace_all(r"\s+", "_"), scopes)  # as FASTA needs
    return Named(**vars(inferred), names=pl.DataFrame({**identity, "gene": genes, "alone": alone}))


def identities(found: Cloverleaves, lineages: Indices) -> dict[str, pl.Series]:
    """What each tRNA carries and reads. The cells are empty where a fragment lacks the anticodon."""
    mitochondrial, bacterial = (lineages == LINEAGES.index(name) for name in ("mitochondrion", "bacteria"))
    carried = amino_acids(found.aligned, mitochondrial, bacterial)
    words = np.ravel_multi_index(tuple(found.aligned[:, ANTICODON].clip(max=N).T), (len(LETTERS),) * 3)
    lacking = (found.sites[:, ANTICODON] < 0).any(axis=1)
    amino_acid, anticodon = (
        texts([*AMINO_ACIDS, None], carried),
        texts(_ANTICODONS, np.where(lacking, -1, words)),
    )
    return {
        "amino_acid": amino_acid,
        "anticodon": anticodon,
        "isotype": pl.Series(isotype_names(found.aligned, carried, found.reduced).tolist(), dtype=pl.String),
        "trna": amino_acid + "-" + anticodon,
    }
