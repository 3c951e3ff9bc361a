"""Sprinzl numbers: every label that a base can get, in order from 5′ to 3′, and which of them pair."""

from collections.abc import Iterable

from dihydro.sequences import N

VARIABLE_STEM_5 = tuple(f"e1{i}" for i in range(1, 8))
VARIABLE_LOOP = tuple(f"e{i}" for i in range(1, 6))
VARIABLE_STEM_3 = tuple(f"e2{i}" for i in range(7, 0, -1))

# Letters mark bases inserted after a number. Those at 17 and 20 are common; the rest are bulges,
# long loops and the long acceptor stem of selenocysteine tRNA.
_INSERTIONS = {5: "ab", 9: "a", 17: "ab", 20: "abc", 26: "a", 60: "ab", 67: "ab"} | dict.fromkeys(
    (27, 28, 29, 30, 32, 39, 40, 41, 42, 49, 50, 51, 52, 61, 62, 63, 64, 65), "a"
)


def _all_labels() -> tuple[str, ...]:
    labels = ["-1"]
    for number in range(1, 77):
        labels += [f"{number}{letter}" for letter in ["", *_INSERTIONS.get(number, "")]]
        if number == 45:
            labels += VARIABLE_STEM_5 + VARIABLE_LOOP + VARIABLE_STEM_3
    return tuple(labels)


LABELS = _all_labels()
COLUMN = {label: column for column, label in enumerate(LABELS)}
INTRON, INTRON_COLUMN = "i", len(LABELS)
GAP = N + 1  # in an alignment: the molecule has no such position. N there means that it is not known.

ACCEPTOR_PAIRS, ARM_SIZE = 7, 17  # in a standard tRNA, whose anticodon arm and T-arm are equally long
PAIRS = {
    **{str(n): str(73 - n) for n in range(1, 8)},
    "5a": "67b",
    "5b": "67a",
    **{str(n): str(35 - n) for n in range(10, 14)},
    **{str(n): str(70 - n) for n in range(27, 32)},
    **dict(zip(VARIABLE_STEM_5, reversed(VARIABLE_STEM_3), strict=True)),
    **{str(n): str(114 - n) for n in range(49, 54)},
}
# Selenocysteine tRNA closes two more pairs in its D-arm.
SELENOCYSTEINE_PAIRS = {"14": "21", "15": "20a"}

# Where dihydrouridine synthases are known to act, and which does in a eukaryote's cytosol and in E. coli.
EUKARYOTE_ENZYMES = {"16": "Dus1", "17": "Dus1", "20": "Dus2", "20a": "Dus4", "20b": "Dus4", "47": "Dus3"}
E_COLI_ENZYMES = {"16": "DusC", "17": "DusB", "20": "DusA", "20a": "DusA"}
D_POSITIONS = tuple(EUKARYOTE_ENZYMES)


def run(first: int, last: int) -> tuple[str, ...]:
    """The plain numbers from `first` to `last`."""
    return tuple(str(number) for number in range(first, last + 1))


def columns_of(labels: Iterable[str]) -> list[int]:
    return [COLUMN[label] for label in labels]
