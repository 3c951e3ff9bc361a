"""The errors that dihydro raises on purpose. Anything else that comes out is a bug."""


class DihydroError(Exception):
    """Base of all our errors. The message names the cause and, where there is one, the remedy."""


class UsageError(DihydroError, ValueError):
    """Options that are unknown, out of range or at odds with each other."""


class InputError(DihydroError, ValueError):
    """Data that cannot be read or used. `source` and `line` say where, when that is known."""

    def __init__(self, reason: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(reason, source, line)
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
