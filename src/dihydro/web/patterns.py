"""The user's pattern for organisms, searched in a way that cannot hold up the server.

Python's own engine may backtrack for hours, and no other thread runs meanwhile. That of Polars lets them
run, and takes time in proportion to the text. A large pattern can still be slow, so the clock is watched too.
"""

import time

import polars as pl

from dihydro.errors import DihydroError, UsageError
from dihydro.formats.sequences.organisms import OrganismPattern
from dihydro.web import limits

_BYTES_AT_ONCE = 2_000  # of headers, between two looks at the clock


class BoundedPattern(OrganismPattern):
    def __init__(self, pattern: str) -> None:
        limits.at_most(len(pattern), limits.MAX_PATTERN_CHARACTERS, "characters of pattern", "organism_from")
        super().__init__(pattern)
        self._seconds = 0.0

    def names_in(self, headers: list[str]) -> list[str | None]:
        table = pl.DataFrame({"header": headers}, {"header": pl.String})
        table = table.with_columns(part=pl.col("header").str.len_bytes().cum_sum() // _BYTES_AT_ONCE)
        names: list[str | None] = []
        for part in table.partition_by("part"):
            start = time.monotonic()
            try:
                names += part["header"].str.extract(self.pattern.pattern, self.group).to_list()
            except pl.exceptions.ComputeError:
                raise _refused("holds a look-around, a back-reference, a bare [ or a huge repeat") from None
            self._seconds += time.monotonic() - start
            if self._seconds > limits.MAX_PATTERN_SECONDS:
                raise _refused(f"takes more than the limit of {limits.MAX_PATTERN_SECONDS} seconds")
        return names


def _refused(reason: str) -> DihydroError:
    advice = r"write a plain one such as OS=(\w+) that has the name in round brackets"
    return UsageError(f"the pattern for organisms {reason}; {advice}").mended_by("organism_from")
