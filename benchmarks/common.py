"""What every benchmark shares: where the data is, how work is timed, and the row it reports."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SHARED = Path(os.environ.get("DIHYDRO_SHARED", Path(__file__).parents[2] / "shared"))
THREADS = 2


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
