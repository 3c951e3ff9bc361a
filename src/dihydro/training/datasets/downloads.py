"""The public files behind the named data sets, each pinned to a commit and a checksum."""

import hashlib
import io
import os
import tomllib
from pathlib import Path
from typing import NamedTuple

import pooch

from dihydro.errors import InputError, UsageError
from dihydro.formats.output.files import atomic_file


class Source(NamedTuple):
    url: str
    sha256: str


def read_sources(pins: Path) -> dict[str, Source]:
    """The files that a list like `sources.toml` pins, by their names in the data folder."""
    sources = {}
    for repository in tomllib.loads(pins.read_text("utf-8"))["repository"]:
        root = f"https://raw.githubusercontent.com/{repository['name']}/{repository['commit']}"
        for name, file in repository["files"].items():
            path = file.get("path") or f"{repository['folder']}/{Path(name).name}"
            sources[name] = Source(f"{root}/{path}", file["sha256"])
    return sources


SOURCES = read_sources(Path(__file__).with_name("sources.toml"))
GENOMES = "genomes/"


def folder() -> Path:
    """Where the files are kept: the folder that DIHYDRO_DATA names, or else the user's cache."""
    return Path(os.environ.get("DIHYDRO_DATA") or pooch.os_cache("dihydro")).expanduser()


def local_path(relative_path: str) -> Path:
    """Where a file is kept: in the folder, or for a genome beside it, where `make test-data` puts those."""
    inside, beside = folder() / relative_path, folder().absolute().parent / relative_path
    return beside if relative_path.startswith(GENOMES) and beside.is_file() else inside


def fetch(relative_path: str) -> Path:
    """The checked local copy of a file in `SOURCES`. It is downloaded unless DIHYDRO_DATA is set."""
    if relative_path not in SOURCES:
        raise UsageError(f"unknown data file {relative_path!r}; choose from those in sources.toml")
    source, offline = SOURCES[relative_path], bool(os.environ.get("DIHYDRO_DATA"))
    path = local_path(relative_path)
    if is_intact(source, path):
        return path
    if offline:
        fault = "differs from the published file" if path.is_file() else "is missing"
        raise InputError(
            f"{path} {fault}; save {source.url} there, or unset DIHYDRO_DATA to have it downloaded"
        )
    download(source, path, f"save it as {relative_path} in a folder and name that folder in DIHYDRO_DATA")
    return path


def is_intact(source: Source, path: Path) -> bool:
    return path.is_file() and pooch.file_hash(str(path)) == source.sha256


def download(source: Source, path: Path, otherwise: str) -> None:
    """Save a checked copy, whole or not at all. `otherwise` says what to do if it cannot be reached."""
    pooch.get_logger().info("Downloading %s", source.url)
    received = io.BytesIO()
    try:
        pooch.HTTPDownloader()(source.url, received, None)
    except OSError as error:  # the errors of requests are among these
        raise InputError(
            f"could not download {source.url} ({type(error).__name__}: {error}); try again, or {otherwise}"
        ) from error
    if hashlib.sha256(received.getvalue()).hexdigest() != source.sha256:
        raise InputError(
            f"the download from {source.url} has the wrong checksum and was discarded; try again, and check "
            "whether a proxy or a login page stands in the way"
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_file(path) as file:  # pooch's own temporary file would outlive a kill
        file.write(received.getvalue())
