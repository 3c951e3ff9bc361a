"""Numbering against Infernal, a genome against ARAGORN, start-up, and memory on very large input."""

import compileall
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyaragorn

import dihydro
from benchmarks.common import (
    COMMAND,
    THREADS,
    Row,
    best_time,
    distinct_trnas,
    peak_megabytes,
    quietly,
    race,
    race_on_one_thread,
)
from benchmarks.reads import sequenced_reads, with_errors
from benchmarks.trna_accuracy import ECOLI, INPUTS, YEAST_CDS, fasta
from dihydro.sequences import LETTERS
from dihydro.training.profile_estimation.sources import ALIGNMENT_COLUMNS, read_alignment
from dihydro.trna.sprinzl import PAIRS

PHE = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"


def run() -> list[Row]:
    return [*numbering(), *genome(), *other_input(), *start_up(), *memory(), *many_reads()]


def _in_folder(part: Callable[[Path], list[Row]]) -> Callable[[], list[Row]]:
    """Give a part of the benchmark a temporary folder."""

    def run_part() -> list[Row]:
        with tempfile.TemporaryDirectory() as folder:
            return part(Path(folder))

    return run_part


def _write(path: Path, sequences: list[str]) -> Path:
    path.write_text("".join(f">t{i}\n{sequence}\n" for i, sequence in enumerate(sequences)))
    return path


@_in_folder
def numbering(folder: Path) -> list[Row]:
    structure = "".join("(" if c in PAIRS else ")" if c in PAIRS.values() else "." for c in ALIGNMENT_COLUMNS)
    rows = [f"t{i} " + "".join((LETTERS + "-")[c] for c in t.columns) for i, t in enumerate(read_alignment())]
    (folder / "trna.sto").write_text(
        "\n".join(["# STOCKHOLM 1.0", *rows, f"#=GC SS_cons {structure}", "//\n"])
    )
    quietly("cmbuild", folder / "trna.cm", folder / "trna.sto")
    trnas = [sequence for path in sorted(INPUTS.glob("trnas/*")) for sequence in fasta(path).values()]
    few = _write(folder / "few.fa", trnas)
    many = distinct_trnas(folder / "many.fa", few, 40 * len(trnas))
    theirs = best_time(lambda: quietly("cmalign", "--cpu", THREADS, folder / "trna.cm", few), 2)
    ours = best_time(lambda: dihydro.find_trnas(many, threads=THREADS), 3) / 40
    work = f"Number tRNAs, file to table, both on {THREADS} threads"
    return [race(work, len(trnas), "tRNAs", ours, "cmalign", theirs, 50)]


@_in_folder
def genome(folder: Path) -> list[Row]:
    (bases,) = fasta(INPUTS / f"{ECOLI}.fna.gz").values()
    finder = pyaragorn.RNAFinder(11, tmrna=False)
    theirs = best_time(lambda: finder.find_rna(bases.encode()))
    ours = partial(dihydro.predict, _write(folder / "genome.fa", [bases]))
    work = "Find, number and score E. coli and read its Dus genes, from FASTA"
    return race_on_one_thread(work, len(bases) / 1e6, "Mb", ours, "pyaragorn, finding alone", theirs, 2)


@_in_folder
def other_input(folder: Path) -> list[Row]:
    count = 45_000
    trnas = distinct_trnas(folder / "human.fa", INPUTS / "trnas/hg38-mito-and-nuclear-tRNAs.fa", count)
    cases = [
        ("Predict on distinct human tRNAs", count, "tRNAs", lambda: dihydro.predict(trnas)),
        ("Predict on yeast coding sequences", 2.44e6, "uridines", lambda: dihydro.predict(YEAST_CDS)),
        ("The same with --top 100", 2.44e6, "uridines", lambda: dihydro.predict(YEAST_CDS, top=100)),
    ]
    return [Row(work, f"{count / best_time(call, 2):,.0f} {unit}/s") for work, count, unit, call in cases]


@_in_folder
def start_up(folder: Path) -> list[Row]:
    one = _write(folder / "one.fa", [PHE])
    compileall.compile_dir(Path(dihydro.__file__).parent, quiet=1)  # as pip does, but for an editable install
    ours = best_time(lambda: quietly(*COMMAND, "predict", one), 10)
    bare = best_time(lambda: quietly(sys.executable, "-c", "import numba, polars"), 10)
    helping = best_time(lambda: quietly(*COMMAND, "--help"), 10)
    start = time.perf_counter()
    quietly("env", f"NUMBA_CACHE_DIR={folder / 'empty-cache'}", *COMMAND, "predict", one)
    first = time.perf_counter() - start
    peer = f"import numba, polars: {bare:.2f} s"
    return [
        Row(
            "Predict on one tRNA, whole process",
            f"{ours:.2f} s",
            peer,
            f"{ours / bare:.2f}× its time",
            "≤ 2×",
            ours <= 2 * bare,
        ),
        Row("The first run, which compiles", f"{first:.1f} s", target="< 20 s", met=first < 20),
        Row("--help", f"{helping:.2f} s", target="< 0.3 s", met=helping < 0.3),
    ]


@_in_folder
def memory(folder: Path) -> list[Row]:
    path = folder / "large.fa"
    return [
        _peak("1 Gb in 250 Mb records", _chromosomes(path, records=4, megabases=250)),
        _peak("100 Mb with --all", _chromosomes(path, records=1, megabases=100), "--all"),
        _peak("1 million simulated reads of a tRNA run", _reads(path, thousands=1000)),
    ]


@_in_folder
def many_reads(folder: Path) -> list[Row]:
    return [_peak("10 million of them", _reads(folder / "large.fa", thousands=10_000))]


def _chromosomes(path: Path, records: int, megabases: int) -> Path:
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for record in range(records):
            file.write(f">chr{record}\n".encode())
            for _ in range(megabases):
                file.write(np.frombuffer(b"ACGT", np.uint8)[rng.integers(4, size=10**6)].tobytes())
                file.write(PHE.encode())
            file.write(b"\n")
    return path


def _reads(path: Path, thousands: int) -> Path:
    """The thousand reads of a real run, over and over, with new sequencing errors each time."""
    reads, rng = sequenced_reads(), np.random.default_rng(0)
    with path.open("w") as file:
        for copy in range(thousands):
            file.writelines(f">r{copy}.{i}\n{read}\n" for i, read in enumerate(with_errors(reads, rng)))
    return path


def _peak(work: str, path: Path, *options: str) -> Row:
    start = time.perf_counter()
    peak = peak_megabytes(*COMMAND, "predict", path, "-o", os.devnull, *options)
    result = f"{peak:.0f} MB, in {time.perf_counter() - start:.0f} s"
    return Row(f"Peak memory, {work}", result, target="< 600 MB", met=peak < 600)
