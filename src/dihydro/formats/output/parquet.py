"""Write Parquet one frame at a time, so that memory stays flat."""

import io
import itertools
import queue
from concurrent.futures import ThreadPoolExecutor, wait
from typing import IO, Any

import polars as pl

from dihydro.formats.output.cells import Frames, public

_PARQUET_GROUP_CELLS = 12_000_000


def write_parquet(frames: Frames, file: IO[bytes]) -> None:
    """Polars streams Parquet only from a source that it pulls, so it runs in a thread that we feed."""
    from polars.io.plugins import register_io_source

    plain = (public(frame).with_columns(pl.col(pl.Enum, pl.Categorical).cast(pl.String)) for frame in frames)
    first = next(plain)
    waiting: queue.Queue[pl.DataFrame | None] = queue.Queue()

    def pull(*_: object) -> Frames:
        while (frame := waiting.get()) is not None:
            yield frame

    source = register_io_source(pull, schema=first.schema)
    sink: Any = _Sink(file)
    with ThreadPoolExecutor(1) as pool:
        # Polars keeps a footer for each column of each row group, so small groups cost memory too.
        rows = min(_PARQUET_GROUP_CELLS // first.width + 1, 250_000)
        writing = pool.submit(lambda: source.sink_parquet(sink, compression_level=1, row_group_size=rows))
        try:
            for frame in itertools.chain([first], plain):
                waiting.put(frame)
                while waiting.qsize() > 1 and not writing.done():
                    wait([writing], timeout=0.002)
                if sink.error or writing.done():
                    break
        except BaseException as error:
            sink.error = error  # a table that was cut short must not get the footer of a whole one
            raise
        finally:
            waiting.put(None)
    if sink.error:
        raise sink.error
    writing.result()


class _Sink(io.RawIOBase):
    """Keeps the OSError of a failed write, which Polars would replace with a vaguer error."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.error: BaseException | None = None

    def write(self, data: Any) -> int:
        try:
            if self.error is None:
                self._file.write(data)
        except OSError as error:
            self.error = error
        return len(data)
