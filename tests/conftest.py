import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("DIHYDRO_SHARED", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party data, which the repository may not hold. Named data sets are read from it."""
    if not (SHARED / "sources.tsv").exists():
        reason = "needs the third-party data: put it in ../shared or name its folder in DIHYDRO_SHARED"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DIHYDRO_DATA", str(SHARED / "data"))
        yield SHARED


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
