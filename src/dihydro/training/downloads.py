"""The public files behind the named data sets, each pinned to a commit and a checksum."""

import hashlib
import io
import os
from pathlib import Path
from typing import NamedTuple

import pooch

from dihydro.errors import InputError, UsageError
from dihydro.formats.output import atomic_file


class Source(NamedTuple):
    url: str
    sha256: str


_GITHUB = "https://raw.githubusercontent.com"
SOURCES = {
    "dhu-pred/Sup1.fasta": Source(
        f"{_GITHUB}/taseersuleman/DHU-Pred/8f4e56feae42626cd56c68d8a1969ab0ed7f6b85/Sup1.fasta",
        "bc07470d9a854c60102a85e6176f725e3ab5d31d9af1c293837cc66fdf5368ba",
    ),
    "dhu-pred/Sup2.fasta": Source(
        f"{_GITHUB}/taseersuleman/DHU-Pred/8f4e56feae42626cd56c68d8a1969ab0ed7f6b85/Sup2.fasta",
        "c97d63ac7118b9cc52428948ee7b05338821a3c1affaff64533325e76ae76c01",
    ),
    "stack-dhupred/train_D.txt": Source(
        f"{_GITHUB}/kuratahiroyuki/Stack-DHUpred/7fe2b746822785b4913496fb2540ef8501684a1d"
        "/data/dataset/train_D.txt",
        "058f6f649284b06a2cab27343b1e1f5694f91f5124e3fd10034fdbdf98457045",
    ),
    "stack-dhupred/test_D.txt": Source(
        f"{_GITHUB}/kuratahiroyuki/Stack-DHUpred/7fe2b746822785b4913496fb2540ef8501684a1d"
        "/data/dataset/test_D.txt",
        "df52939ae2d6e6155933d74a835d904128173de889ab2a38e77b57fde841919e",
    ),
    "dpred/D_sequence_mRNA.fasta": Source(
        f"{_GITHUB}/yue-wang-biomath/DPred/be3d5ebc2c3862e5f7bd7ce0ad6035ac3c84c81a"
        "/Data/D_sequence_mRNA.fasta",
        "36b218ae80c9adb41fe64160898f4be645f7cd3c2b3371b4070e342dff605c06",
    ),
    "dpred/neg_sequence_mRNA.fasta": Source(
        f"{_GITHUB}/yue-wang-biomath/DPred/be3d5ebc2c3862e5f7bd7ce0ad6035ac3c84c81a"
        "/Data/neg_sequence_mRNA.fasta",
        "14c294e916ef5d3dd09dfe8e468ac1be28b2d8fb4988fd536c1e361d3de4101f",
    ),
    "modomics/modified_tRNA_all_all_rna_sequences.fasta": Source(
        f"{_GITHUB}/rnabioco/tRNA004/979f62e9b0fdc2872857b8281cc05c486d5a0a31"
        "/Modomics/modified_tRNA_all_all_rna_sequences.fasta",
        "db85f661855e831249d06b803dba90545c61f074e8203883683c337867bd9d20",
    ),
    "modomics-aligned/modomics": Source(
        f"{_GITHUB}/nedialkova-lab/mim-tRNAseq/6a5ef548e4402176f30ea6b2ac9a1c71b8e619b1/mimseq/data/modomics",
        "2a76482fde322bda64ff3859bba08b43bfb6c0518ce316c0791a4a452fa28729",
    ),
    "modomics-aligned/modifications": Source(
        f"{_GITHUB}/nedialkova-lab/mim-tRNAseq/6a5ef548e4402176f30ea6b2ac9a1c71b8e619b1/mimseq/modifications",
        "0c494f665296809056d41fcae808d803bc3da1566aa82fe474c45c76b83e5235",
    ),
}


def folder() -> Path:
    """Where the files are kept: the folder that DIHYDRO_DATA names, or else the user's cache."""
    return Path(os.environ.get("DIHYDRO_DATA") or pooch.os_cache("dihydro")).expanduser()


def fetch(relative_path: str) -> Path:
    """The checked local copy of a file in `SOURCES`. It is downloaded unless DIHYDRO_DATA is set."""
    if relative_path not in SOURCES:
        raise UsageError(f"unknown data file {relative_path!r}; choose from {', '.join(SOURCES)}")
    url, sha256 = SOURCES[relative_path]
    path = folder() / relative_path
    if path.is_file() and pooch.file_hash(str(path)) == sha256:
        return path
    if os.environ.get("DIHYDRO_DATA"):
        fault = "differs from the published file" if path.is_file() else "is missing"
        raise InputError(f"{path} {fault}; save {url} there, or unset DIHYDRO_DATA to have it downloaded")
    pooch.get_logger().info("Downloading %s", url)
    received = io.BytesIO()
    try:
        pooch.HTTPDownloader()(url, received, None)
    except OSError as error:  # the errors of requests are among these
        raise InputError(
            f"could not download {url} ({type(error).__name__}: {error}); try again, or save it as "
            f"{relative_path} in a folder and name that folder in DIHYDRO_DATA"
        ) from error
    if hashlib.sha256(received.getvalue()).hexdigest() != sha256:
        raise InputError(
            f"the download from {url} has the wrong checksum and was discarded; try again, and check "
            "whether a proxy or a login page stands in the way"
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_file(path) as file:  # pooch's own temporary file would outlive a kill
        file.write(received.getvalue())
    return path
