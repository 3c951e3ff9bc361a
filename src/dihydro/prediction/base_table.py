"""The rows of `dihydro trnas --per-base`: every base of every mature tRNA."""

import numpy as np
import polars as pl

from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.columns import sources, sprinzl_labels, strands, texts
from dihydro.prediction.mature import mature_alignment
from dihydro.prediction.numbered import column_scores
from dihydro.prediction.score import Scored
from dihydro.sequences import LETTERS, U
from dihydro.trna.sprinzl import GAP


def base_table(scored: Scored) -> pl.DataFrame:
    """The same molecules as the FASTA of `trnas` holds. A base that is added to the tRNA has no position."""
    found, mature = scored.cloverleaves, mature_alignment(scored)
    present = (mature != GAP) & ~(found.fragment | found.pseudogene)[:, None]
    genes, columns = np.nonzero(present)
    bases, sites, records = mature[present], found.sites[present], scored.record_of[genes]
    is_added = (sites < 0) | (found.aligned[present] != bases)
    scores = pl.Series(np.where(bases == U, column_scores(scored)[present], np.nan), nan_to_null=True)
    return pl.DataFrame(
        {
            "gene": scored.names["gene"].gather(genes),
            "mature_position": np.cumsum(present, axis=1)[present],
            "base": texts(LETTERS, bases.astype(np.int64)),
            "sprinzl": sprinzl_labels(columns),
            "sequence_id": texts(scored.records.ids, records),
            "position": pl.Series(scored.positions_of(sites, genes)).set(pl.Series(is_added), None),
            "strand": strands(scored.reverse[genes]),
            "score": scores,
            "call": pl.Series(["U", "D"]).gather((scores >= CALL_THRESHOLD).cast(pl.UInt32)),
            "organism": scored.organism_names.gather(scored.organism_of[genes]),
            "source": sources(scored.records, records),
        }
    )
