"""Scores for the uridines outside tRNA. This is the only stage after `locate` that sees batches."""

import numpy as np

from dihydro.formats.sequences.centres import centre_sites
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.models.protocol import Model
from dihydro.prediction.options import Options
from dihydro.prediction.score import NEARLY, Scored, Sites
from dihydro.sequences import Batch


def scores_outside(model: Model, options: Options) -> bool:
    """Whether a uridine outside tRNA could be listed or called. By default none can, which saves time."""
    return (
        options.lists("other") and model.outside.ceiling >= min(options.least_score, CALL_THRESHOLD) * NEARLY
    )


def score_outside(scored: Scored, batch: Batch, model: Model, options: Options) -> Sites:
    """The uridines of a batch that are in none of the genes of its records."""
    indices = centre_sites(batch) if options.centre else batch.uridines()
    in_trna = scored.in_trna.places - batch.start
    is_outside = np.ones(len(batch.bases), np.bool_)
    is_outside[in_trna[(in_trna >= 0) & (in_trna < len(batch.bases))]] = False
    indices = indices[is_outside[indices]]
    scores = model.outside.score(batch, indices) if len(indices) else np.empty(0)
    nowhere = np.broadcast_to(np.int64(-1), len(indices))
    return Sites(indices + batch.start, nowhere, nowhere, scores)
