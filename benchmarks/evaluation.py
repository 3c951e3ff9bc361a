"""Shuffled labels, grouping and redundancy at scale, and the workbench's commands at ten times their size."""

import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import COMMAND, SHARED, THREADS, Row, peak_megabytes
from dihydro.sequences import decode
from dihydro.studies.leaky import prepared_first
from dihydro.training.datasets import load_data
from dihydro.training.datasets.export import as_cells, as_table
from dihydro.training.evaluation import evaluate
from dihydro.training.evaluation.metrics import measure
from dihydro.training.recipes import load_recipe

RECIPE = "irnad-xgboost"
MANY = 50_000
PATIENCE = 120  # seconds that cd-hit-est is given
JOBS = (
    f"train DATA --recipe {RECIPE} -o model",
    "evaluate DATA --recipe position-rule -o results",
    f"evaluate DATA --recipe {RECIPE} -o results",
    "data export DATA -o out.tsv",
    "data folds DATA -o out.tsv",
    "data dedupe DATA -o out.tsv",
    f"features DATA --encoder {RECIPE} -o out.parquet",
)


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [*shuffled_labels(), *ten_times(folder), *many_trnas(folder), *redundancy(folder)]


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


def ten_times(folder: Path) -> list[Row]:
    """Whole processes, on as many tRNAs as whole-trna has, and on ten times as many."""
    usual = len(load_data("whole-trna").batch)
    tables = [_mapped_trnas(folder, count) for count in (usual, 10 * usual)]
    rows = []
    for job in JOBS:
        (small, _), (large, megabytes) = (_measured(job, folder, table) for table in tables)
        work = f"`{job.split(' -o')[0].replace(' DATA', '')}`, {usual} and {10 * usual:,} tRNAs"
        rows.append(Row(work, f"{small:.1f} and {large:.1f} s, {megabytes:.0f} MB"))
    return rows


def many_trnas(folder: Path) -> list[Row]:
    job = "evaluate DATA --recipe position-rule -o results"
    seconds, megabytes = _measured(job, folder, _mapped_trnas(folder, MANY))
    large = f"{seconds:.0f} s, {megabytes:.0f} MB"
    joined, _ = _measured("data folds whole-trna more-trna trna-genes -o out.tsv", folder)
    return [
        Row(
            f"`evaluate --recipe position-rule`, {MANY:,} tRNAs", large, target="< 1 GB", met=megabytes < 1000
        ),
        Row("`data folds whole-trna more-trna trna-genes`", f"{joined:.1f} s"),
    ]


def redundancy(folder: Path) -> list[Row]:
    """Unrelated windows leave the most pairs to compare. Transcripts are past the limit."""
    windows = np.random.default_rng(0).integers(4, size=(MANY, 41), dtype=np.uint8)
    path = folder / "many.fa"
    path.write_text(
        "".join(f">{row}\n{decode(bases).replace('U', 'T')}\n" for row, bases in enumerate(windows))
    )
    seconds, megabytes = _measured("data dedupe DATA -o out.fa", folder, path)
    row = Row(f"`data dedupe`, {MANY:,} unrelated windows", f"{seconds:.1f} s, {megabytes:.0f} MB")
    if shutil.which("cd-hit-est"):
        start = time.perf_counter()
        peer = f"cd-hit-est -i many.fa -o out -c 0.9 -n 8 -r 0 -T {THREADS}"
        subprocess.run(peer.split(), cwd=folder, check=True, capture_output=True, timeout=PATIENCE)
        theirs = time.perf_counter() - start
        row = row._replace(peer=f"cd-hit-est: {theirs:.1f} s", ratio=f"{theirs / seconds:.2g}×")

    start = time.perf_counter()
    transcripts = next(SHARED.glob("inputs/yeast/*.cds.*"))
    said = subprocess.run([*COMMAND, "data", "dedupe", transcripts], capture_output=True, text=True).stderr
    refusal = f"{time.perf_counter() - start:.1f} s"
    work = "`data dedupe`, yeast's 6,600 transcripts"
    return [row, Row(work, refusal, target="refused at once", met="cd-hit-est" in said)]


def _mapped_trnas(folder: Path, count: int) -> Path:
    """A table of copies of whole-trna's molecules, each with up to three bases drawn anew, but never a D."""
    random, originals = np.random.default_rng(0), as_table(load_data("whole-trna")).to_dicts()
    rows = []
    for number in range(count):
        row = originals[number % len(originals)]
        bases = list(row["sequence"])
        for index in random.choice(len(bases), 3):
            if index + 1 not in row["d_positions"]:
                bases[index] = random.choice(list("ACGU"))
        rows.append(row | {"id": f"t{number}", "sequence": "".join(bases)})
    path = folder / f"{count}.tsv"
    as_cells(pl.DataFrame(rows)).write_csv(path, separator="\t")
    return path


def _measured(job: str, folder: Path, data: Path | None = None) -> tuple[float, float]:
    """Seconds, and megabytes of the largest process. The job's last word names its output in `folder`."""
    *words, output = (data if word == "DATA" else word for word in job.split())
    start = time.perf_counter()
    megabytes = peak_megabytes(*COMMAND, *words, folder / output)
    return time.perf_counter() - start, megabytes
