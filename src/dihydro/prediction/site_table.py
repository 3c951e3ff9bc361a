"""The rows of `dihydro predict`."""

import numpy as np
import polars as pl

from dihydro.lineages import lineage_index
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.columns import cells, lineage_names, sources, sprinzl_labels, strands, texts
from dihydro.prediction.enzymes import enzyme_names, makers_at
from dihydro.prediction.mature import mature_positions
from dihydro.prediction.options import CONTEXTS
from dihydro.prediction.score import Scored, Sites
from dihydro.prediction.select import contexts_of


def site_table(scored: Scored, sites: Sites) -> pl.DataFrame:
    records, classification = scored.records, scored.classification

    def of_molecule(values: np.ndarray, outside: int) -> np.ndarray:
        return np.append(values, outside)[sites.molecules]  # the molecule -1 picks the last

    record_of = records.holding(sites.places)
    lineages = of_molecule(classification.lineages, lineage_index(classification.given))
    called = sites.scores >= CALL_THRESHOLD
    return pl.DataFrame(
        {
            "sequence_id": texts(records.ids, record_of),
            "position": records.positions_of(sites.places, record_of),
            "strand": strands(of_molecule(scored.reverse, False)),
            "context": texts(CONTEXTS, of_molecule(contexts_of(scored), CONTEXTS.index("other"))),
            "trna": cells(scored.names["trna"], sites.molecules),
            "sprinzl": sprinzl_labels(sites.columns),
            "lineage": lineage_names(lineages),
            "enzyme": enzyme_names(makers_at(scored.makers, sites.molecules, sites.columns) * called),
            "score": sites.scores,
            "call": texts("UD", called.astype(np.int64)),
            "gene": cells(scored.names["gene"], sites.molecules),
            "mature_position": mature_positions(scored, sites),
            "source": sources(records, record_of),
            "isotype": cells(scored.names["isotype"], sites.molecules),
            "organism": scored.organism_names.gather(scored.organism_of_record[record_of]),
        }
    )
