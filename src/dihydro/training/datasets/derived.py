"""Data sets that follow by a rule from the tRNAs in MODOMICS."""

from dataclasses import replace

import numpy as np

from dihydro.features.windows import cut_windows
from dihydro.formats.sequences.modomics import ModomicsRecord, read_modomics
from dihydro.sequences import N, decode
from dihydro.training.comparing import Mask
from dihydro.training.datasets.downloads import fetch
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.redundancy import dedupe

MODOMICS_FILE = "modomics/modified_tRNA_all_all_rna_sequences.fasta"
TRNA_WORD = 14  # a window that shares a word this long with a tRNA is taken to come from one

# The design of the iRNAD data set (Xu et al. 2019).
IRNAD_SPECIES = (
    "Homo sapiens",
    "Mus musculus",
    "Saccharomyces cerevisiae",
    "Escherichia coli",
    "Drosophila melanogaster",
)
IRNAD_IDENTITY = 0.9
IRNAD_NEGATIVES_PER_POSITIVE = 374 / 176

# The MODOMICS ids of tRNAs that `whole_trna` leaves out and that are more than two edits from all of their
# species in it. Which of the maps look complete is model-labelled, from their patterns of modifications.
_MORE_COMPLETE = (
    *(25, 29, 33, 38, 43, 44, 76, 84, 108, 116, 169, 175, 178, 179, 197, 242, 290, 314, 598, 626, 638, 682),
    *(781, 834, 838, 846, 849, 885, 887, 888, *range(890, 902), 903, 992),
)
_MORE_PARTIAL = set(range(904, 992)) - {908, 915, 917, 933, 936, 938, 948, 949, 950, 957, 959, 961, 973}
_MORE_PARTIAL -= {984, 986, 988}


def whole_trna() -> Dataset:
    """Every fully sequenced tRNA of a cellular organism, once. The rule never looks at D."""
    copies: dict[tuple[str | None, str, str], list[ModomicsRecord]] = {}
    for record in sorted(read_modomics(fetch(MODOMICS_FILE)), key=lambda record: int(record.fields["id"])):
        if not record.partial_map and record.modified and record.lineage:
            copies.setdefault((record.species, record.lineage, record.sequence), []).append(record)
    return _as_molecules(list(copies.values()))


def more_trna() -> Dataset:
    """Further tRNAs from MODOMICS, with complete or partial maps."""
    by_id = {int(record.fields["id"]): record for record in read_modomics(fetch(MODOMICS_FILE))}
    ids = sorted({*_MORE_COMPLETE, *_MORE_PARTIAL})
    return _as_molecules([[by_id[each]] for each in ids], complete=[each in _MORE_COMPLETE for each in ids])


def _as_molecules(copies: list[list[ModomicsRecord]], **columns: list[bool]) -> Dataset:
    """A molecule for each list of copies, with the D of them all and the first one's id."""
    firsts = [records[0] for records in copies]
    return Dataset.of_molecules(
        [record.sequence for record in firsts],
        [sorted({p for record in records for p in record.d_positions}) for records in copies],
        id=[f"modomics_{record.fields['id']}" for record in firsts],
        species=[record.species for record in firsts],
        lineage=[record.lineage for record in firsts],
        amino_acid=[record.amino_acid for record in firsts],
        **columns,
    )


def irnad_reconstruction(window: int = 23) -> Dataset:
    """Windows drawn from MODOMICS to the design of iRNAD's data set, which is not public."""
    trnas = whole_trna()
    windows = cut_windows(trnas.batch, trnas.sites, window)
    sequences = [decode(bases) for bases in windows]
    usable = np.isin(np.array(trnas.species)[trnas.records], IRNAD_SPECIES) & (windows != N).all(axis=1)
    seen_as_d = {sequences[row] for row in np.flatnonzero(usable & (trnas.labels == 1))}
    never_d = np.array([sequence not in seen_as_d for sequence in sequences])
    positives, negatives = (
        rows[dedupe([sequences[row] for row in rows], IRNAD_IDENTITY)]
        for rows in (np.flatnonzero(usable & (trnas.labels == 1)), np.flatnonzero(usable & never_d))
    )
    random = np.random.RandomState(0)  # unlike Generator's, its stream is the same in every NumPy release
    negatives = np.sort(random.permutation(negatives)[: round(len(positives) * IRNAD_NEGATIVES_PER_POSITIVE)])
    held_out = [random.permutation(len(rows)) < len(rows) / 5 for rows in (positives, negatives)]
    rows = np.concatenate([positives, negatives])
    records = trnas.records[rows]
    positions = trnas.batch.positions_of(trnas.sites[rows], records)
    data = Dataset.of_windows(
        [sequences[row] for row in rows],
        trnas.labels[rows],
        id=[f"{trnas.batch.ids[record]}_{p}" for record, p in zip(records, positions, strict=True)],
        species=[trnas.species[record] for record in records],
        lineage=[trnas.lineage[record] for record in records],
    )
    return replace(data, held_out=np.concatenate(held_out))


def matches_trna(data: Dataset) -> Mask:
    """Which records share a word of `TRNA_WORD` bases with a tRNA in MODOMICS."""
    known = {word for record in read_modomics(fetch(MODOMICS_FILE)) for word in _words(record.sequence)}
    return np.array([not known.isdisjoint(_words(sequence)) for sequence in data.sequences])


def _words(sequence: str) -> list[str]:
    return [sequence[start : start + TRNA_WORD] for start in range(len(sequence) - TRNA_WORD + 1)]
