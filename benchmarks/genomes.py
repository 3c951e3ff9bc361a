"""Numbering against Infernal, a genome against ARAGORN, start-up, and memory on very large input."""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyaragorn

import dihydro
from benchmarks.common import THREADS, Row, best_time, race
from benchmarks.trna_accuracy import ECOLI, INPUTS, YEAST_CDS, fasta, random_bases
from dihydro.sequences import LETTERS
from dihydro.training.profile_estimation.sources import ALIGNMENT_COLUMNS, read_alignment
from dihydro.trna.sprinzl import PAIRS

COMMAND = [str(Path(sys.executable).with_name("dihydro"))]
PHE = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
MEGABYTE = 1e6
_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [_numbering(folder), *_genome(folder), *_other_input(), *_start_up(folder), *_memory(folder)]


def _quietly(*command: object, **options: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True, **options)


def _write(path: Path, sequences: list[str]) -> Path:
    path.write_text("".join(f">t{i}\n{sequence}\n" for i, sequence in enumerate(sequences)))
    return path


def _variants(trnas: list[str], copies: int) -> list[str]:
    """Copies with two bases drawn anew, since identical tRNAs are scored only once."""
    rng = random.Random(0)

    def changed(trna: str) -> str:
        at = rng.randrange(len(trna) - 3)
        return trna[:at] + rng.choice("ACGT") + trna[at + 1 :]

    return [changed(changed(trna)) for _ in range(copies) for trna in trnas]


def _numbering(folder: Path) -> Row:
    structure = "".join("(" if c in PAIRS else ")" if c in PAIRS.values() else "." for c in ALIGNMENT_COLUMNS)
    rows = [f"t{i} " + "".join((LETTERS + "-")[c] for c in t.columns) for i, t in enumerate(read_alignment())]
    (folder / "trna.sto").write_text(
        "\n".join(["# STOCKHOLM 1.0", *rows, f"#=GC SS_cons {structure}", "//\n"])
    )
    _quietly("cmbuild", folder / "trna.cm", folder / "trna.sto")
    trnas = [sequence for path in sorted(INPUTS.glob("trnas/*")) for sequence in fasta(path).values()]
    few, many = _write(folder / "few.fa", trnas), _write(folder / "many.fa", _variants(trnas, 40))
    theirs = best_time(lambda: _quietly("cmalign", "--cpu", THREADS, folder / "trna.cm", few), 2)
    ours = best_time(lambda: dihydro.find_trnas(many, threads=THREADS), 3) / 40
    return race("Number tRNAs, file to table", len(trnas), "tRNAs", ours, "cmalign", theirs, 50)


def _genome(folder: Path) -> list[Row]:
    (genome,) = fasta(INPUTS / f"{ECOLI}.fna.gz").values()
    path, finder = _write(folder / "genome.fa", [genome]), pyaragorn.RNAFinder(11, tmrna=False)
    theirs = best_time(lambda: finder.find_rna(genome.encode()))
    return [
        race(
            f"Find, number and score E. coli, from {kind}",
            len(genome) / 1e6,
            "Mb",
            best_time(lambda source=source: dihydro.predict(source, threads=THREADS)),
            "pyaragorn, finding alone",
            theirs,
            2,
        )
        for kind, source in [("FASTA", path), ("gzipped FASTA", INPUTS / f"{ECOLI}.fna.gz")]
    ]


def _other_input() -> list[Row]:
    rng = random.Random(0)
    trnas = _variants(list(fasta(INPUTS / "trnas/hg38-mito-and-nuclear-tRNAs.fa").values()), 100)
    reads = [random_bases(rng, 100) for _ in range(10_000)]
    cases = [
        ("Predict on human tRNAs", len(trnas), "tRNAs", lambda: dihydro.predict(trnas)),
        ("Predict on 100-nt reads with no tRNA", len(reads), "reads", lambda: dihydro.predict(reads)),
        ("Predict on yeast coding sequences", 2.44e6, "uridines", lambda: dihydro.predict(YEAST_CDS)),
        ("The same with --top 100", 2.44e6, "uridines", lambda: dihydro.predict(YEAST_CDS, top=100)),
    ]
    return [Row(work, f"{count / best_time(call, 2):,.0f} {unit}/s") for work, count, unit, call in cases]


def _start_up(folder: Path) -> list[Row]:
    one = _write(folder / "one.fa", [PHE])
    ours = best_time(lambda: _quietly(*COMMAND, "predict", one), 10)
    bare = best_time(lambda: _quietly(sys.executable, "-c", "import numba, polars"), 10)
    helping = best_time(lambda: _quietly(*COMMAND, "--help"), 10)
    start = time.perf_counter()
    _quietly(*COMMAND, "predict", one, env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "empty-cache")})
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


def _memory(folder: Path) -> list[Row]:
    rows = []
    for work, records, megabases, options in [
        ("1 Gb in 250 Mb records", 4, 250, []),
        ("100 Mb with --all", 1, 100, ["--all"]),
    ]:
        rng, path = np.random.default_rng(0), folder / "large.fa"
        with path.open("wb") as file:
            for record in range(records):
                file.write(f">chr{record}\n".encode())
                for _ in range(megabases):
                    file.write(
                        np.frombuffer(b"ACGT", np.uint8)[rng.integers(4, size=10**6)].tobytes() + PHE.encode()
                    )
                file.write(b"\n")
        # A child's peak counts its parent's memory at the fork, so a small process starts the command.
        command = [sys.executable, "-c", _METER, *COMMAND, "predict", str(path), "-o", os.devnull, *options]
        start = time.perf_counter()
        peak = int(subprocess.run(command, check=True, capture_output=True).stdout) * 1024 / MEGABYTE
        seconds = time.perf_counter() - start
        rows.append(
            Row(
                f"Peak memory, {work}",
                f"{peak:.0f} MB, in {seconds:.0f} s",
                target="< 600 MB",
                met=peak < 600,
            )
        )
    return rows
