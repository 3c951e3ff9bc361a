import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("DIHYDRO_SHARED", Path(__file__).parents[2] / "shared"))
# Expected values, worked cases and the papers' text have no public address, so `make test-data` lacks them.
UNPUBLISHED = ("reference", "cases", "papers")


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


class SharedFolder(type(Path())):
    """Skips the test that reaches into an unpublished folder that is not there."""

    def __truediv__(self, name):
        return self._having(name) / name

    def glob(self, pattern):
        return self._having(pattern).glob(pattern)

    def _having(self, name):
        top = Path(name).parts[0]
        if top in UNPUBLISHED and not Path(self, top).is_dir():
            missing(f"needs the folder {top} of the test data, which cannot be downloaded")
        return Path(self)


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party data, which the repository may not hold. Named data sets are read from it."""
    if not (SHARED / "sources.tsv").exists():
        missing("needs the third-party data: run make test-data, or name its folder in DIHYDRO_SHARED")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DIHYDRO_DATA", str(SHARED / "data"))
        yield SharedFolder(SHARED)


@pytest.fixture(scope="session")
def trnas():
    """Well-known tRNAs, by the name of what they show."""
    return {
        "yeast-Phe": "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA",
        "yeast-Ser": "GGCAACUUGGCCGAGUGGUUAAGGCGAAAGAUUAGAAAUCUUUUGGGCUUUGCCCGCGCAGGUUCGAGUCCUGCAGUUGUCGCCA",
        "ecoli-Phe": "GCCCGGAUAGCUCAGUCGGUAGAGCAGGGGAUUGAAAAUCCCCGUGUCCUUGGUUCGAUUCCGAGUCCGGGCACCA",
        "ecoli-His": "GGUGGCUAUAGCUCAGUUGGUAGAGCCCUGGAUUGUGAUUCCAGUUGUCGUGGGUUCGAAUCCCAUUAGCCACCCCA",
        "human-Lys": "GCCCGGAUAGCUCAGUCGGUAGAGCAUCAGACUUUUAAUCUGAGGGUCCAGGGUUCAAGUCCCUGUUCGGGCGCCA",
        "human-Sec": "GCCCGGAUGAUCCUCAGUGGUCUGGGGUGCAGGCUUCAAACCUGUAGCUG"
                     "UCUAGCGACAGAGUGGUUCAAUUCCACCUUUCGGGCGCCA",
        "human-mt-Trp": "AGAAAUUUAGGUUAAAUACAGACCAAGAGCCUUCAAAGCCCUCAGUAAGUUGCAAUACUUAAUUUCUGCCA",
        "human-mt-Ser": "GAGAAAGCUCACAAGAACUGCUAACUCAUGCCCCCAUGUCUAACAACAUGGCUUUCUCACCA",
    }  # fmt: skip
