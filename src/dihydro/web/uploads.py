"""The files of a request. A file's name is only ever shown, and never taken for a path."""

import io
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from werkzeug.datastructures import FileStorage, MultiDict

from dihydro.drawing.svg import shorten
from dihydro.errors import UsageError
from dihydro.web.limits import MAX_FILES, at_most

FIELDS = ("file", "annotation", "vcf")
_LONGEST_NAME = 120


class Upload(NamedTuple):
    file: IO[bytes]
    name: str
    is_file: bool = True  # or else a text, which results name no source for


@dataclass
class Uploads:
    """The files of one request, each with a distinct name for tables and errors to use."""

    inputs: list[Upload] = field(default_factory=list)
    annotation: Upload | None = None
    vcf: Upload | None = None

    @classmethod
    def of_form(cls, files: MultiDict[str, FileStorage]) -> "Uploads":
        taken: set[str] = set()

        def chosen(field: str) -> list[Upload]:
            # A browser sends a nameless file for a control that is empty.
            named = [(each.stream, each.filename) for each in files.getlist(field) if each.filename]
            if field != "file" and len(named) > 1:
                raise UsageError(f"{field} is given twice; give it once")
            return [Upload(file, _unused(name, taken)) for file, name in named]

        inputs, annotations, vcfs = map(chosen, FIELDS)
        at_most(len(inputs), MAX_FILES, "files")
        return cls(inputs, next(iter(annotations), None), next(iter(vcfs), None))

    def add_text(self, text: bytes, name: str) -> None:
        self.inputs.append(Upload(io.BytesIO(text), name, is_file=False))


def _unused(name: str, taken: set[str]) -> str:
    unused = name = shorten(name, _LONGEST_NAME)
    copies = 1
    while unused in taken:
        copies += 1
        unused = f"{name} ({copies})"
    taken.add(unused)
    return unused
