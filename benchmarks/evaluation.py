"""The jackknife against a plain pipeline, shuffled labels, grouping at scale, `train` and `evaluate`."""

import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from Bio import SeqIO
from imblearn.combine import SMOTEENN
from imblearn.pipeline import make_pipeline
from sklearn.feature_selection import SelectFromModel
from sklearn.metrics import matthews_corrcoef
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from xgboost import XGBClassifier

from benchmarks.common import THREADS, Row, best_time, race
from dihydro.features.transformer import WindowEncoder
from dihydro.features.windows import cut_windows
from dihydro.sequences import decode
from dihydro.studies.leaky import prepared_first
from dihydro.training.datasets import load_data
from dihydro.training.evaluation import evaluate
from dihydro.training.evaluation.metrics import measure
from dihydro.training.recipes import load_recipe

RECIPE = "irnad-xgboost"
WINDOWS = 500
MANY = 50_000
PATIENCE = 120  # seconds

# Run apart, so that the peak is this work's own.
_GROUPING = """
import re, sys, time
from dihydro.training.redundancy import dedupe
from dihydro.training.splits.similarity import families
windows = open(sys.argv[1]).read().replace("T", "U").split()[1::2]
dedupe(windows[:9], 0.5), dedupe(windows[:1], 1)
start = time.perf_counter()
families(windows, windows=True) if sys.argv[2] == "families" else dedupe(windows, float(sys.argv[2]))
print(time.perf_counter() - start, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [jackknife(folder), *shuffled_labels(), *grouping(folder), *commands(folder)]


def jackknife(folder: Path) -> Row:
    """Both sides compute features once and refit ranking, resampler and classifier without each window."""
    data = load_data("irnad-reconstruction").subset(np.arange(WINDOWS))
    positive, negative = folder / "d.fa", folder / "u.fa"
    for path, label in ((positive, 1), (negative, 0)):
        _write_fasta(path, data.subset(data.labels == label).sequences)
    found = {}

    def ours():
        sites = load_data(positive=positive, negative=negative)
        found["ours"] = evaluate(sites, RECIPE, "jackknife", threads=THREADS).metrics["mcc"].item()

    def plain():
        d, u = ([str(record.seq) for record in SeqIO.parse(path, "fasta")] for path in (positive, negative))
        features, labels = WindowEncoder([RECIPE]).fit_transform(d + u), [1] * len(d) + [0] * len(u)
        pipeline = make_pipeline(
            SelectFromModel(XGBClassifier(n_jobs=1), max_features=30, threshold=-np.inf),
            SMOTEENN(random_state=0),
            XGBClassifier(n_estimators=146, n_jobs=1),
        )
        calls = cross_val_predict(pipeline, features, labels, cv=LeaveOneOut(), n_jobs=THREADS)
        found["plain"] = matthews_corrcoef(labels, calls)

    seconds = [best_time(work, repeats=1) for work in (ours, plain)]
    work = f"Jackknife of `{RECIPE}` on {WINDOWS} windows, FASTA to metrics (MCC {found['ours']:.2f})"
    return race(
        work, WINDOWS, "folds", seconds[0], f"imblearn pipeline (MCC {found['plain']:.2f})", seconds[1], 2
    )


def shuffled_labels() -> list[Row]:
    """The checks for leakage that are too slow for the tests."""
    windows, trnas = (
        replace(data, labels=np.random.default_rng(0).permutation(data.labels))
        for data in map(load_data, ("irnad-reconstruction", "whole-trna"))
    )
    rows = []
    for data, protocol in ((windows, "jackknife"), (trnas, "genus")):
        mcc = evaluate(data, RECIPE, protocol, threads=THREADS).metrics["mcc"].item()
        work = f"Shuffled labels, `{protocol}`, {len(data):,} sites"
        rows.append(Row(work, f"MCC {mcc:.2f}", target="within ±0.15", met=abs(mcc) < 0.15))
    leaky = measure(*prepared_first(windows, load_recipe(RECIPE), threads=THREADS))["mcc"]
    return [*rows, Row("Shuffled labels, jackknife after resampling", f"MCC {leaky:.2f}")]


def grouping(folder: Path) -> list[Row]:
    """Unrelated windows leave the most pairs to compare, and close copies make the most links."""
    random = np.random.default_rng(0)
    unrelated = random.integers(4, size=(MANY, 41), dtype=np.uint8)
    copies = np.where(random.random(unrelated.shape) < 0.1, unrelated, unrelated[0])
    rows, path = [], folder / "many.fa"
    for kind, bases in (("unrelated", unrelated), ("closely related", copies)):
        _write_fasta(path, map(decode, bases))
        for job in ("families", "0.8", "0.9", "0.95"):
            output = subprocess.check_output([sys.executable, "-c", _GROUPING, path, job], text=True)
            seconds, megabytes = float(output.split()[0]), int(output.split()[1]) / 1024
            work = f"{'Families' if job == 'families' else f'`dedupe` at {job}'}, {MANY:,} {kind} windows"
            row = Row(work, f"{seconds:.1f} s, {megabytes:.0f} MB", target="< 2 GB", met=megabytes < 2000)
            if job != "families" and shutil.which("cd-hit-est"):
                theirs = _cd_hit(job, folder)
                over = "over " if theirs == PATIENCE else ""
                row = row._replace(
                    peer=f"cd-hit-est: {over}{theirs:.1f} s", ratio=f"{over}{theirs / seconds:.2g}×"
                )
            rows.append(row)
    return rows


def commands(folder: Path) -> list[Row]:
    """Whole processes, on windows drawn from whole tRNAs."""
    trnas, rows = load_data("whole-trna"), []
    for count in (WINDOWS, 10 * WINDOWS):
        drawn = np.random.default_rng(0).permutation(len(trnas))[:count]
        windows = [decode(bases) for bases in cut_windows(trnas.batch, trnas.sites[drawn], 23)]
        pl.DataFrame({"sequence": windows, "label": trnas.labels[drawn]}).write_csv(folder / "sites.csv")
        for command in ("train", "evaluate"):
            words = f"-m dihydro {command} sites.csv --recipe {RECIPE} -o {command}".split()
            seconds = _timed([sys.executable, *words], folder)
            rows.append(Row(f"`{command} --recipe {RECIPE}`, {count:,} windows", f"{seconds:.1f} s"))
    return rows


def _cd_hit(identity: str, folder: Path) -> float:
    word = {"0.8": 5, "0.9": 8, "0.95": 10}[identity]  # as CD-HIT's guide advises
    try:
        return _timed(
            f"cd-hit-est -i many.fa -o out -c {identity} -n {word} -r 0 -T {THREADS}".split(),
            folder,
            PATIENCE,
        )
    except subprocess.TimeoutExpired:
        return PATIENCE


def _timed(command: list[str], folder: Path, timeout: float | None = None) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=timeout)
    return time.perf_counter() - start


def _write_fasta(path: Path, sequences) -> None:
    path.write_text("".join(f">{row}\n{each.replace('U', 'T')}\n" for row, each in enumerate(sequences)))
