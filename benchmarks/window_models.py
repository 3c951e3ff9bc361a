"""The published window models and their features, on the uridines of yeast coding sequences."""

import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import SHARED, THREADS, Row, best_time, race
from dihydro.features.encoders import blocks, encode
from dihydro.features.windows import cut_windows
from dihydro.formats.reader import read_sequences
from dihydro.kernels import map_in_order
from dihydro.models.window import WindowModel, standardise
from dihydro.sequences import Batch, N, decode
from dihydro.training.datasets import load_data
from dihydro.training.fitting import train
from dihydro.training.fitting.export import export
from dihydro.training.recipes import load_recipe
from dihydro.training.recipes.classifiers import make_classifier
from dihydro.training.recipes.resampling import resample

YEAST = SHARED / "inputs/yeast/Saccharomyces_cerevisiae.R64-1-1.cds.all.fa.gz"


def run() -> list[Row]:
    batches = list(read_sequences(YEAST))
    return [
        _scoring("irnad-xgboost", "irnad-reconstruction", batches),
        _scoring("dhu-pred", "dhu-pred", batches[:4]),  # the peer needs 2 kB of features for each site
        _features(batches),
        *(_command(batches, records, suffix) for suffix in ("tsv", "parquet") for records in (300, 3000)),
    ]


def _over_batches(work: Callable[[Batch], object], batches: list[Batch]) -> float:
    return best_time(lambda: deque(map_in_order(work, batches, THREADS), 0), 3)


def _ready_features(model: WindowModel, batch: Batch, sites: np.ndarray) -> np.ndarray:
    member = model.members[0]
    features = encode(cut_windows(batch, sites, model.window), member.encoders)[:, member.columns]
    if member.mean is not None:
        features = standardise(features, member.mean, member.scale)
    return np.ascontiguousarray(features)


def _scoring(name: str, data_name: str, batches: list[Batch]) -> Row:
    # A model keeps no estimator, so repeat the last step of its training to give the peer the same trees.
    recipe, data = load_recipe(name), load_data(data_name)
    model = train(data, recipe)
    rows = resample(recipe.resampler, _ready_features(model, data.batch, data.sites), data.labels, 0)
    fitted = make_classifier(recipe.classifier, recipe.settings).fit(*rows).set_params(n_jobs=THREADS)
    model = replace(model, members=[replace(model.members[0], classifier=export(fitted))])
    if recipe.classifier == "xgboost":
        peer, predict = "XGBoost inplace_predict", fitted.get_booster().inplace_predict
    else:
        peer, predict = "scikit-learn predict_proba", lambda features: fitted.predict_proba(features)[:, 1]

    ready = [_ready_features(model, batch, batch.uridines()) for batch in batches]
    np.testing.assert_allclose(model.score(batches[0], batches[0].uridines()), predict(ready[0]), 0, 1e-6)
    ours = _over_batches(lambda batch: model.score(batch, batch.uridines()), batches)
    theirs = best_time(lambda: [predict(features) for features in ready], 3)
    return race(
        f"`{name}`, sequence to score", sum(map(len, ready)), "sites", ours, f"{peer} alone", theirs, 2
    )


def _features(batches: list[Batch]) -> Row:
    from iFeatureOmegaCLI import iDNA

    def compute(batch: Batch) -> None:
        windows = cut_windows(batch, batch.uridines(), 23)
        for part in blocks(len(windows), 263):
            encode(windows[part], "irnad-xgboost")

    sites = sum(len(batch.uridines()) for batch in batches)
    ours = _over_batches(compute, batches)

    sample = cut_windows(batches[0], batches[0].uridines()[:3000], 23)
    texts = [decode(window).replace("U", "T") for window in sample if N not in window]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "windows.fa")
        path.write_text("".join(f">{number}\n{text}\n" for number, text in enumerate(texts)))
        peer = iDNA(str(path))

    def describe() -> None:
        width = 0
        for descriptor in ("NCP", "ANF", "EIIP", "PseEIIP", "NAC", "Kmer type 1"):
            peer.get_descriptor(descriptor)
            width += peer.encodings.shape[1]
        assert width == 263 - 16  # it is spared reading its input, and the dinucleotides

    theirs = best_time(describe, 2) * sites / len(texts)
    return race("The 263 features", sites, "windows", ours, "iFeatureOmegaCLI, 247 of them", theirs, 200)


def _command(batches: list[Batch], records: int, suffix: str) -> Row:
    sequences = [batch.sequence(record) for batch in batches for record in range(len(batch))][:records]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "genes.fa")
        source.write_text("".join(f">{number}\n{text}\n" for number, text in enumerate(sequences)))
        command = [
            Path(sys.executable).with_name("dihydro"),
            "features",
            source,
            "--encoder",
            "irnad-xgboost",
        ]
        command += ["--threads", str(THREADS), "-o", Path(folder, f"features.{suffix}")]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        seconds = time.perf_counter() - start
    sites = sum(text.count("U") for text in sequences)
    return Row(f"`dihydro features`, 263 features of {sites:,} uridines to {suffix}", f"{seconds:.1f} s")
