"""What every benchmark shares: where the data is, how work is timed, and the row it reports."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

SHARED = Path(os.environ.get("DIHYDRO_SHARED", Path(__file__).parents[2] / "shared"))
THREADS = 2
COMMAND = [str(Path(sys.executable).with_name("dihydro"))]

# A child's peak memory counts from that of its parent, so a small process in between starts it.
_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Row(NamedTuple):
    """One measurement. `met` is None where there is no target."""

    work: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def best_time(work: Callable[[], object], repeats: int = 5) -> float:
    """The shortest wall time of `work` in seconds, after one run that warms caches."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def race(work: str, amount: float, unit: str, ours: float, peer: str, theirs: float, target: float) -> Row:
    """Compare the seconds that we and a peer took over the same `amount` of work."""
    ratio = theirs / ours
    rates = [f"{amount / seconds:,.0f} {unit}/s" for seconds in (ours, theirs)]
    return Row(work, rates[0], f"{peer}: {rates[1]}", f"{ratio:.1f}×", f"≥ {target:g}×", ratio >= target)


def race_on_one_thread(
    work: str, amount: float, unit: str, ours: Callable[..., object], peer: str, theirs: float, target: float
) -> list[Row]:
    """Race a peer that has one thread, and give our gain from more apart. `ours` takes `threads=`."""
    one, more = (best_time(partial(ours, threads=threads), 3) for threads in (1, THREADS))
    gain = Row(
        f"The same on {THREADS} threads", f"{amount / more:,.0f} {unit}/s", ratio=f"{one / more:.1f}× ours"
    )
    return [race(f"{work}, on one thread", amount, unit, one, peer, theirs, target), gain]


def quietly(*command: object) -> bytes:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout


def peak_megabytes(*command: object) -> float:
    return int(quietly(sys.executable, "-c", _METER, *command)) * 1024 / 1e6


def distinct_trnas(path: Path, source: Path, count: int) -> Path:
    """Write copies of the tRNAs in `source` with two bases drawn anew: identical ones are scored once."""
    from Bio import SeqIO

    rng, trnas = random.Random(0), [str(record.seq) for record in SeqIO.parse(source, "fasta")]
    copies: dict[str, None] = {}
    while len(copies) < count:
        bases = list(rng.choice(trnas).upper().replace("U", "T"))
        for at in rng.sample(range(len(bases) - 3), 2):
            bases[at] = rng.choice("ACGT")
        copies["".join(bases)] = None
    path.write_text("".join(f">t{number}\n{bases}\n" for number, bases in enumerate(copies)))
    return path
