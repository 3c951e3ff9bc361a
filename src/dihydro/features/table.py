"""Sequences in, a table of each uridine's features out."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from dihydro.features.encoders import FeatureSet, Names, blocks, default_window, expand, feature_names
from dihydro.features.windows import Block
from dihydro.formats.reader import read_sequences
from dihydro.formats.sequences.centres import centre_sites
from dihydro.kernels import map_in_order, thread_count
from dihydro.sequences import Batch, Indices

Part = tuple[Batch, pl.Series, Indices]


def feature_table(
    source: Any,
    encoders: Names,
    *,
    window: int | None = None,
    centre: bool = False,
    alphabet: str = "auto",
    threads: int | None = None,
) -> pl.DataFrame:
    """`sequence_id`, `position` and one column for each feature, for every uridine of `source`.

    `source` is a path, a sequence, a mapping from ids to sequences, Biopython records, or a list of those.
    `encoders` is a name, "NAME,NAME" or a list of names. `window` defaults to that of the encoders' paper.
    With `centre`, only the middle base of each record is listed.
    """
    batches = read_sequences(source, alphabet=alphabet)
    return pl.concat(feature_frames(batches, encoders, window=window, centre=centre, threads=threads))


def feature_frames(
    batches: Iterable[Batch],
    encoders: Names,
    *,
    window: int | None = None,
    centre: bool = False,
    threads: int | None = None,
) -> Iterator[pl.DataFrame]:
    """The rows of `feature_table` in parts of bounded size. Bad options are refused before any reading."""
    encoders = expand(encoders)
    features = FeatureSet(encoders, default_window(encoders) if window is None else window)
    names = feature_names(encoders, features.window)
    # Polars pays for each column of each part, so a very wide table gets larger parts than the cache likes.
    width = min(max(len(names), features.window), 2000)

    def parts() -> Iterator[Part]:
        for batch in batches:
            ids = pl.Series(batch.ids, dtype=pl.String)
            sites = centre_sites(batch) if centre else batch.uridines()
            runs = list(blocks(len(sites), width))
            for run in runs or [slice(0)]:  # even with no uridines there is a header to write
                yield batch, ids, sites[run]

    def frame(part: Part) -> pl.DataFrame:
        batch, ids, sites = part
        records = batch.records_of(sites)
        places = pl.DataFrame({"sequence_id": ids[records], "position": batch.positions_of(sites, records)})
        values = features.compute(Block.cut(batch, sites, features.window))
        return places.hstack(pl.from_numpy(values.T, names, orient="row")) if names else places

    return map_in_order(frame, parts(), thread_count(threads))
