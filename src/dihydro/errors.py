"""The errors that dihydro raises on purpose. Anything else that comes out is a bug."""

from typing import Self


class DihydroError(Exception):
    """Base of all our errors. The message names the cause and, where there is one, the remedy.

    A message reads the same in Python, on the command line and on the page, so it spells no flag. If the
    remedy is an option, `option` is its Python keyword, and each interface points to it in its own way.
    Advice that suits only a shell is added with `add_note`, which the page does not show.
    """

    option: str | None = None

    def mended_by(self, option: str) -> Self:
        self.option = option
        return self


class UsageError(DihydroError, ValueError):
    """Options that are unknown, out of range or at odds with each other."""


class InputError(DihydroError, ValueError):
    """Data that cannot be read or used. `source`, `line` and `column` (from 1) say where, if known."""

    def __init__(
        self, reason: str, source: str | None = None, line: int | None = None, column: int | None = None
    ) -> None:
        super().__init__(reason, source, line, column)
        self.column = column
        self.reason = reason
        self.source = source
        self.line = line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.source, f"line {self.line}" if self.line else ""]))
        return f"{place}: {self.reason}" if place else self.reason


class LimitError(InputError):
    """Input past a stated limit."""


class ModelError(DihydroError):
    """A model file that is damaged, foreign or from a newer release."""


class TrainingError(DihydroError):
    """Data that a recipe cannot be fitted to or evaluated on."""


class DihydroWarning(UserWarning):
    """Something to know before trusting a result. The command prints the same sentences in its summary."""
