"""A folder of results that appears whole or not at all, and takes nothing of the user's with it."""

import hashlib
import io
import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

import polars as pl

from dihydro.errors import UsageError
from dihydro.formats.output.files import check_output
from dihydro.formats.output.writers import write_stream

# The SHA-256 of each file that we wrote. Only a file that still has it is ours to replace or remove.
MANIFEST = ".dihydro-results"


def tsv(table: pl.DataFrame) -> bytes:
    """A table of results, to six decimals. Scores keep the digits with which they were measured."""
    buffer = io.BytesIO()
    scores = pl.col("^score$").cast(pl.String)  # the writer would round numbers
    write_stream([table.with_columns(pl.col(pl.Float64).exclude("score").round(6), scores)], buffer, "tsv")
    return buffer.getvalue()


def check_names(folder: str | Path, names: Iterable[str], inputs: Iterable[object] = ()) -> None:
    """Refuse a folder that cannot be written, or where `names` would replace an input or a user's file."""
    existing = next(
        path for path in (Path(folder), *Path(folder).absolute().parents) if os.path.lexists(path)
    )
    if not existing.is_dir():
        raise UsageError(f"{existing} is not a folder; name a folder for the results")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise UsageError(f"there is no permission to write in {existing}; name another folder")
    ours, inputs = _ours(Path(folder)), list(inputs)
    for name in ours:
        check_output(Path(folder, name), inputs)
    for path in (Path(folder, name) for name in names):
        if os.path.lexists(path) and path.name not in ours:
            raise UsageError(
                f"{path} would be overwritten, and it is not a result as dihydro left it; move it, or name "
                "another folder"
            )


def write_folder(folder: str | Path, files: Mapping[str, bytes], inputs: Iterable[object] = ()) -> None:
    """Write `files`, in place of any earlier results in `folder`. Other files there stay as they are."""
    check_names(folder, files, inputs)
    folder = Path(folder).resolve()
    manifest = "".join(f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in files.items())
    fresh = not folder.exists()
    draft = (folder.parent if fresh else folder) / f".dihydro-{secrets.token_hex(8)}.partial"
    try:
        draft.mkdir(parents=True)
        for name, content in {**files, MANIFEST: manifest.encode()}.items():
            with (draft / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        if fresh:
            draft.rename(folder)
            return
        # All is on disk, so only renames remain. The old results go first, so the two never mix.
        for name in _ours(folder):
            (folder / name).unlink()
        for name in (MANIFEST, *files):
            (draft / name).replace(folder / name)
    except OSError as error:
        error.filename = os.fspath(folder)
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _ours(folder: Path) -> set[str]:
    """Name the earlier results in `folder` that nobody has changed."""
    if not (folder / MANIFEST).is_file():
        return set()
    lines = (folder / MANIFEST).read_text("utf-8", "replace").splitlines()
    digests = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    return {
        path.name
        for path in folder.iterdir()
        if path.name in digests
        and path.is_file()
        and hashlib.sha256(path.read_bytes()).hexdigest() == digests[path.name]
    }
