"""The rows of `dihydro predict`."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from dihydro.lineages import lineage_index
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.columns import cells, lineage_names, sources, sprinzl_labels, strands, texts
from dihydro.prediction.enzymes import UNKNOWN_ENZYME, enzyme_names, enzymes_at
from dihydro.prediction.mature import mature_positions
from dihydro.prediction.score import Scored, Sites

CONTEXTS = ("trna", "fragment", "pseudogene", "other")


@dataclass(frozen=True)
class Result(Scored):
    """All that became of one batch."""

    listed: Sites
    sites: pl.DataFrame  # the same, as rows


def site_table(scored: Scored, sites: Sites) -> pl.DataFrame:
    batch, found, organisms = scored.batch, scored.cloverleaves, scored.organisms

    def of_molecule(values: np.ndarray, outside: int) -> np.ndarray:
        return np.append(values, outside)[sites.molecules]  # the molecule -1 picks the last

    records = batch.records_of(sites.indices)
    contexts = np.select(
        [found.pseudogene, found.fragment],
        [CONTEXTS.index("pseudogene"), CONTEXTS.index("fragment")],
        CONTEXTS.index("trna"),
    )
    lineages = of_molecule(organisms.lineages, lineage_index(organisms.given))
    called = sites.scores >= CALL_THRESHOLD
    return pl.DataFrame(
        {
            "sequence_id": texts(batch.ids, records),
            "position": batch.positions_of(sites.indices, records),
            "strand": strands(of_molecule(found.reverse, False)),
            "context": texts(CONTEXTS, of_molecule(contexts, CONTEXTS.index("other"))),
            "trna": cells(scored.names["trna"], sites.molecules),
            "sprinzl": sprinzl_labels(sites.columns),
            "lineage": lineage_names(lineages),
            "enzyme": enzyme_names(np.where(called, enzymes_at(lineages, sites.columns), UNKNOWN_ENZYME)),
            "score": sites.scores,
            "call": texts("UD", called.astype(np.int64)),
            "gene": cells(scored.names["gene"], sites.molecules),
            "mature_position": mature_positions(scored, sites),
            "source": sources(batch, records),
        }
    )
