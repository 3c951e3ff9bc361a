"""Mature tRNAs: spliced, with the CCA that is added to every tRNA and the G-1 that is added to tRNA-His."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dihydro.prediction.columns import lineage_names, texts
from dihydro.prediction.grouping import Group
from dihydro.prediction.naming import Named, UniqueNames
from dihydro.prediction.score import Sites
from dihydro.sequences import A, Bases, C, G, Indices, U
from dihydro.trna.cloverleaves import GAP
from dihydro.trna.sprinzl import COLUMN, INTRON_COLUMN

_TAIL = slice(COLUMN["74"], COLUMN["76"] + 1)
_D = GAP + 1  # one more code, for a called site
# Read mappers take a U in a reference for an unknown base. In MODOMICS's alphabet, T and N are modifications.
_DNA_LETTERS = np.frombuffer(b"ACGTN-D", np.uint8)
_MODOMICS_LETTERS = np.frombuffer(b"ACGU.-D", np.uint8)


def mature_alignment(named: Named) -> Bases:
    """[cloverleaf, column]: the bases of the mature tRNA, or GAP. A fragment is given as far as it goes."""
    found = named.cloverleaves
    mature = np.where(found.fragment[:, None] & (found.sites < 0), GAP, found.aligned).astype(np.uint8)
    histidine = (named.names["amino_acid"] == "His").fill_null(False).to_numpy()
    mature[:, COLUMN["-1"]] = np.where(histidine & (mature[:, COLUMN["1"]] != GAP), G, GAP)
    mature[~found.fragment, _TAIL] = C, C, A
    return mature


def mature_positions(named: Named, sites: Sites) -> pl.Series:
    """Count each site from 1 at the 5′ end of its mature tRNA.

    The cell is empty in an intron, outside tRNA, and in a fragment that lacks that end.
    """
    present = mature_alignment(named) != GAP
    counted_from_start: NDArray[np.bool_] = (
        present[:, [COLUMN["1"]]] & ~named.cloverleaves.pseudogene[:, None]
    )
    # One more row and column of zeros, for the molecule -1 and for introns.
    positions = np.zeros((len(present) + 1, INTRON_COLUMN + 1), np.int16)
    positions[:-1, :-1] = np.cumsum(present, axis=1, dtype=np.int16) * (present & counted_from_start)
    column = pl.Series(positions[sites.molecules, sites.columns], dtype=pl.Int64)
    return column.set(column == 0, None)


def organisms_in_fasta(groups: Sequence[Group]) -> pl.Series:
    """The name to write for each organism, so that they are told apart when the file is read again."""
    names = pl.Series(
        [group.name if len(groups) > 1 else group.given_name for group in groups], dtype=pl.String
    )
    return names.zip_with(names.is_null(), UniqueNames().give(names.fill_null("")))


def fasta_records(
    named: Named, rows: Indices, unique: UniqueNames, organisms: pl.Series, calls: Sites | None = None
) -> pl.DataFrame:
    """The id, description and sequence of these tRNAs: with `calls` as D, or else in DNA letters.

    `organisms` has the name to write for each organism of the run, if any.
    """
    mature = mature_alignment(named)
    if calls is not None:
        spliced = calls.take(calls.columns != INTRON_COLUMN)
        spliced = spliced.take(mature[spliced.molecules, spliced.columns] == U)
        mature[spliced.molecules, spliced.columns] = _D
    letters = (_DNA_LETTERS if calls is None else _MODOMICS_LETTERS)[mature[rows]]
    lines = np.column_stack([letters, np.full(len(rows), ord("\n"), np.uint8)])
    sequences = lines[lines != ord("-")].tobytes().decode().splitlines()

    names = named.names[rows].with_columns(
        lineage=lineage_names(named.classification.lineages[rows]),
        part=texts(["fragment"], np.where(named.cloverleaves.fragment[rows], 0, -1)),
        organism="[organism=" + organisms.gather(named.organism_of[rows]) + "]",
    )
    kind = pl.concat_str(pl.lit("tRNA"), "isotype", "anticodon", separator="-", ignore_nulls=True)
    return names.select(
        # The annotations of two inputs may use one name, but the ids of a reference must differ.
        id=unique.give(names["gene"]),
        description=pl.concat_str(kind, "part", "lineage", "organism", separator=" ", ignore_nulls=True),
        sequence=pl.Series(sequences, dtype=pl.String),
    )
