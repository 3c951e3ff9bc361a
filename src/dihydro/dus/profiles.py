"""The profiles of the Dus subfamilies and of the marker genes. `training/dus_profiles.py` builds them."""

import io
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from dihydro.dus.screen import RESIDUES, SEED_RESIDUES, Screen

if TYPE_CHECKING:
    from pyhmmer.plan7 import OptimizedProfile

PROFILES_FILE = Path(__file__).with_name("profiles.safetensors")
SUBFAMILIES = ("DusA", "DusB", "DusC")
# Genes that nearly every bacterium has once, with no close relative. Archaea have the first ones too.
UNIVERSAL_MARKERS = ("argS", "hisS", "pheS", "rpoB", "rpsC", "rpsD", "rplB", "infB", "pyrG", "eno")
MARKERS = (
    *UNIVERSAL_MARKERS, "alaS", "cysS", "serS", "trpS", "tyrS", "dnaG", "ligA", "rsmH", "mnmA", "trmD",
    "rpsB", "rpsG", "secA", "secY", "pgk", "pyrH", "tpiA",
)  # fmt: skip


@dataclass(frozen=True)
class Profiles:
    """The screen holds a profile for each of `SUBFAMILIES`, and after those for each of `MARKERS`."""

    screen: Screen
    hmm_file: bytes  # the subfamilies' profiles in HMMER's format

    @classmethod
    def of(cls, arrays: dict[str, NDArray[Any]]) -> "Profiles":
        """Unpack the arrays of the file."""
        seeds = np.zeros(len(RESIDUES) ** SEED_RESIDUES, np.int16)
        seeds[arrays["seed_words"]] = arrays["seed_columns"]
        screen = Screen(arrays["scores"], arrays["starts"], arrays["thresholds"], seeds)
        return cls(screen, arrays["hmm_file"].tobytes())

    @cached_property
    def hmms(self) -> list["OptimizedProfile"]:
        """A search changes these, so it must take copies."""
        from pyhmmer.plan7 import HMMFile

        return [hmm.to_profile().to_optimized() for hmm in HMMFile(io.BytesIO(self.hmm_file))]


@cache
def bundled_profiles() -> Profiles:
    return Profiles.of(load_file(PROFILES_FILE))
