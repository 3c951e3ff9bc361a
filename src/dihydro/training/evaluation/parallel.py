"""Run fits in worker processes. Threads would not do: the fitting libraries hold the GIL much of the time."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from multiprocessing import resource_tracker
from pickle import PicklingError
from typing import Any, TypeVar

from joblib import Parallel, delayed

from dihydro.errors import TrainingError
from dihydro.kernels import thread_count
from dihydro.training.fitting.learner import Progress

Result = TypeVar("Result")

_MOST_BATCHES = 100  # a jackknife's fits are too short to be sent to the workers one by one


def run_all(
    work: Callable[..., Result],
    tasks: Sequence[tuple[Any, ...]],
    threads: int | None = None,
    progress: Progress | None = None,
) -> Iterator[Result]:
    """Yield `work(*task)` for each task, in order. Large arrays are shared with the workers, not copied."""
    workers = thread_count(threads) if len(tasks) > 1 else 1
    # Copy-on-write, since Numba would compile each kernel anew for read-only arrays.
    pool = Parallel(
        workers,
        batch_size=len(tasks) // _MOST_BATCHES + 1,
        return_as="generator",
        mmap_mode="c",
        initializer=_end_with,
        initargs=(os.getpid(),),
    )
    with _interruption_held() if workers > 1 else nullcontext():
        results = pool(delayed(work)(*task) for task in tasks)
    try:
        with closing(results):
            for result in results:
                if progress:
                    progress(1, len(tasks))
                yield result
    except PicklingError as error:
        if "OSError" not in str(error.__cause__):  # joblib keeps the cause only as text
            raise
        raise TrainingError(
            "the workers' data could not be written to the temporary folder; free room, or use one thread"
        ) from None


def _end_with(parent: int) -> None:
    """Have this worker stop if its parent is killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _interruption_held() -> Iterator[None]:
    """Workers started in here never see Ctrl-C, and so print no traceback. This process ends them."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # left to the first worker, starting it would lift the block
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)
