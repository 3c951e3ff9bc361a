"""Every form of DATA: the named data sets, and the user's own labelled files."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from dihydro.errors import InputError, UsageError
from dihydro.formats.output.cells import FORMULA_START
from dihydro.formats.read_summary import ReadSummary
from dihydro.formats.reader import read_sequences
from dihydro.formats.sequences.centres import centre_sites
from dihydro.formats.tables.frames import FRAME, frame_table
from dihydro.formats.tables.labelled import labelled_table, read_labelled
from dihydro.training.choices import suggestion
from dihydro.training.datasets.derived import (
    MODOMICS_FILE,
    irnad_reconstruction,
    matches_trna,
    more_trna,
    whole_trna,
)
from dihydro.training.datasets.downloads import fetch
from dihydro.training.datasets.genes import GENE_FILES, trna_genes
from dihydro.training.datasets.genomes import GENOME_FILES, dus_genomes
from dihydro.training.datasets.gtdb import GTDB_FILES, even_sample, gtdb_genes
from dihydro.training.datasets.labelled_sites import Dataset

__all__ = ["BENCHMARK", "DATA_SETS", "MORE_DATA", "fetch", "irnad_reconstruction", "load_data"]

_DHU_PRED = ("dhu-pred/Sup1.fasta", "dhu-pred/Sup2.fasta")
_DPRED = ("dpred/D_sequence_mRNA.fasta", "dpred/neg_sequence_mRNA.fasta")
_STACK_TRAIN = "stack-dhupred/train_D.txt"
_STACK_TEST = "stack-dhupred/test_D.txt"

_MODOMICS_CREDIT = (
    "MODOMICS (Boccaletto et al., Nucleic Acids Res 2018, 46:D303) and the laboratories it cites"
)
_STACK_CREDIT = "Harun-Or-Roshid et al., Comput Biol Med 2024, 169:107848"
_GENES_CREDIT = (
    "GtRNAdb (Chan and Lowe); PtRNAdb; RNAcentral; CYANO-MLP (Lawrence et al. 2019); mitotRNAdb (Jühling et "
    "al. 2009); tRNAviz; the Erill laboratory; RefSeq, GenBank and their submitters"
)

# What the default model learns from: the benchmark, and sets that teach without being tested.
GENE_DATA = ("trna-genes", "gtdb-trna", "dus-genomes")  # these have no maps
BENCHMARK, MORE_DATA = "whole-trna", ("more-trna", *GENE_DATA)

AnyData = Dataset | str | Path


class NamedData(NamedTuple):
    summary: str
    credit: str
    files: tuple[str, ...]
    load: Callable[[], Dataset]


def load_data(
    data: AnyData | Sequence[AnyData] | None = None,
    *,
    positive: str | Path | None = None,
    negative: str | Path | None = None,
    summary: ReadSummary | None = None,
) -> Dataset:
    """A named data set, a labelled table or data frame, a MODOMICS FASTA, or a file of each class.

    A list of them is joined, in its order. `summary` collects what was odd about the user's files.
    """
    if data is None and positive is not None and negative is not None:
        return _read_pair(positive, negative, summary)
    if data is None or positive is not None or negative is not None:
        raise UsageError("give either data, or both a positive and a negative file")
    if not isinstance(data, AnyData):
        if (cells := frame_table(data)) is not None:
            return Dataset.from_table(labelled_table(cells, FRAME), "data frame")
        if isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
            raise UsageError(f"data must be a name, a path or a data frame, not a {type(data).__name__}")
        return _join([load_data(part, summary=summary) for part in data])
    if isinstance(data, Dataset):
        return data
    if isinstance(data, str) and data in DATA_SETS:
        return replace(DATA_SETS[data].load(), name=data, credits=(DATA_SETS[data].credit,))
    if str(data) != "-" and not Path(data).expanduser().exists():
        raise InputError(
            f"no file or data set {str(data)!r}{suggestion(str(data), DATA_SETS)}; "
            f"the named data sets are {', '.join(DATA_SETS)}"
        )
    return _read_table(data, summary)


def _join(parts: list[Dataset]) -> Dataset:
    if not parts:
        raise UsageError("name at least one data set or file")
    kinds = {part.kind: part.name for part in parts}
    if len(kinds) > 1:
        raise InputError(
            f"{kinds['windows']} holds windows and {kinds['molecules']} whole molecules, which cannot be "
            "joined; give data of one kind"
        )
    parts = list({part.digest(): part for part in parts}.values())  # what is named twice counts once
    if len(parts) == 1:
        return parts[0]
    narrowest = min((part.window for part in parts if part.window), default=None)
    return replace(Dataset.concat(parts), window=narrowest)


def _read_table(path: str | Path, summary: ReadSummary | None = None) -> Dataset:
    table, name = read_labelled(path, remarks=summary.remarks if summary else None), Path(path).name
    # Our own CSV puts an apostrophe before text that a spreadsheet would run as a formula.
    table = table.with_columns(pl.col(pl.String).str.replace(f"^'({FORMULA_START})", "$1"))
    # A file must not pass for the data set whose name it bears.
    return Dataset.from_table(table, f"./{name}" if name in DATA_SETS else name)


def _read_pair(positive: str | Path, negative: str | Path, summary: ReadSummary | None = None) -> Dataset:
    rows = []
    for path, label in ((positive, 1), (negative, 0)):
        for batch in read_sequences(path if path == "-" else Path(path), summary=summary):
            records = batch.records_of(centre_sites(batch, str(path)))
            rows += [(batch.ids[record], batch.sequence(record), label) for record in records]
    d, non_d = ({sequence for _, sequence, label in rows if label == wanted} for wanted in (1, 0))
    if d == non_d:
        raise InputError(f"{positive} and {negative} hold the same windows; give a file for each class")
    table = pl.DataFrame(rows, ["id", "sequence", "label"], orient="row")
    return Dataset.from_table(table, f"{Path(positive).name} + {Path(negative).name}")


def _dhu_pred() -> Dataset:
    from sklearn.model_selection import train_test_split  # slow to import, and most commands never need it

    data = _read_pair(fetch(_DHU_PRED[0]), fetch(_DHU_PRED[1]))
    rows = np.arange(len(data))
    _, test = train_test_split(rows, test_size=0.2, random_state=5)  # as for the authors' released forest
    return replace(data, held_out=np.isin(rows, test))


def _stack_other() -> Dataset:
    data = _read_table(fetch(_STACK_TRAIN))
    return data.subset(~matches_trna(data))


DATA_SETS = {
    "whole-trna": NamedData(
        "Every uridine of the fully sequenced tRNAs in MODOMICS, with species and lineage",
        _MODOMICS_CREDIT,
        (MODOMICS_FILE,),
        whole_trna,
    ),
    "more-trna": NamedData(
        "Further tRNAs from MODOMICS: 44 whose map of D looks complete, and 72 with a partial map",
        _MODOMICS_CREDIT,
        (MODOMICS_FILE,),
        more_trna,
    ),
    "trna-genes": NamedData(
        "tRNA genes of known species and lineage, with no map of D",
        _GENES_CREDIT,
        GENE_FILES,
        trna_genes,
    ),
    "gtdb-trna": NamedData(
        "tRNA genes from every family of bacteria and archaea in GTDB, with no map of D",
        "GTDB release 89 (Parks et al., Nat Biotechnol 2018, 36:996), as distributed with anvi'o",
        GTDB_FILES,
        lambda: even_sample(gtdb_genes()),
    ),
    "dus-genomes": NamedData(
        "The tRNA genes of 17 bacterial genomes, with the positions of D that their Dus genes allow",
        "GenBank, RefSeq, Ensembl and their submitters",
        GENOME_FILES,
        dus_genomes,
    ),
    "irnad-reconstruction": NamedData(
        "A reconstruction of iRNAD's 23-nt tRNA windows, to its design; not the authors' data",
        f"{_MODOMICS_CREDIT}; design by Xu et al. 2019",
        (MODOMICS_FILE,),
        irnad_reconstruction,
    ),
    "dhu-pred": NamedData(
        "DHU-Pred's 41-nt tRNA windows, many of them repeated",
        "Suleman et al., PeerJ 2022, 10:e14104",
        _DHU_PRED,
        _dhu_pred,
    ),
    "stack-dhupred": NamedData(
        "Stack-DHUpred's training file: 41-nt windows of tRNA and mRNA",
        _STACK_CREDIT,
        (_STACK_TRAIN,),
        lambda: _read_table(fetch(_STACK_TRAIN)),
    ),
    "stack-dhupred-test": NamedData(
        "Stack-DHUpred's test file",
        _STACK_CREDIT,
        (_STACK_TEST,),
        lambda: _read_table(fetch(_STACK_TEST)),
    ),
    "stack-dhupred-other": NamedData(
        "The windows of stack-dhupred that share no 14-mer with a tRNA in MODOMICS",
        _STACK_CREDIT,
        (_STACK_TRAIN, MODOMICS_FILE),
        _stack_other,
    ),
    "dpred": NamedData(
        "DPred's 41-nt yeast mRNA windows; nearly all its D sites are also in Stack-DHUpred's two files",
        "Wang et al., Mol Ther Nucleic Acids 2023, 31:411",
        _DPRED,
        lambda: _read_pair(fetch(_DPRED[0]), fetch(_DPRED[1])),
    ),
}
