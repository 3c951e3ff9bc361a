"""The shapes that each part of a cloverleaf may take. A shape is the labels of its bases."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from dihydro.trna.sprinzl import (
    COLUMN,
    PAIRS,
    SELENOCYSTEINE_PAIRS,
    VARIABLE_LOOP,
    VARIABLE_STEM_3,
    VARIABLE_STEM_5,
    run,
)

Shape = tuple[str, ...]


class Parts(NamedTuple):
    """The shapes open to one kind of tRNA. Between the acceptor's strands the parts follow each other."""

    acceptor: list[Shape]  # always one shape: both strands and base 73
    d_arm: list[Shape]  # 8 to 26
    anticodon_arm: list[Shape]  # 27 to 43
    variable: list[Shape]  # 44 to 48, shortest first
    t_arm: list[Shape]  # 49 to 65


def _edit(shape: Shape, add: Iterable[str] = (), drop: Iterable[str] = ()) -> Shape:
    return tuple(sorted({*shape, *add} - {*drop}, key=COLUMN.__getitem__))


def _with_indels(shapes: list[Shape], add: str, drop: str) -> list[Shape]:
    """`shapes`, and each of them with one base more or one less."""
    longer = [_edit(shape, add=[label]) for shape in shapes for label in add.split()]
    shorter = [_edit(shape, drop=[label]) for shape in shapes for label in drop.split()]
    return list(dict.fromkeys(shapes + longer + shorter))


def _d_arms(before: Iterable[int], after: Iterable[int]) -> list[Shape]:
    """D-arms with so many bases between 15 and G18, and between G19 and 21."""
    core = (*run(8, 15), "18", "19", *run(21, 26))
    return [
        _edit(core, ("16", "17", "17a", "17b")[:i] + ("20", "20a", "20b", "20c")[:j])
        for i, j in product(before, after)
    ]


def _variable_arms() -> list[Shape]:
    return [
        (
            "44",
            *lead,
            *VARIABLE_STEM_5[:pairs],
            *VARIABLE_LOOP[:loop],
            *VARIABLE_STEM_3[-pairs:],
            *trail,
            "48",
        )
        for lead, trail in [
            ((), ()),
            ((), ("46",)),
            ((), ("46", "47")),
            (("45",), ("46",)),
            (("45",), ("46", "47")),
        ]
        for pairs, loop in product(range(2, 8), range(3, 6))
    ]


_ACCEPTOR = run(1, 7) + run(66, 73)
_ANTICODON_ARM = run(27, 43)
_T_ARM = run(49, 65)
_VARIABLE_LOOPS = [
    ("44", "45", "48"),
    ("44", "45", "46", "48"),
    *(_edit(run(44, 48), VARIABLE_LOOP[:extra]) for extra in range(4)),
]
_VARIABLE_ARMS = sorted(_variable_arms(), key=len)
_ANTICODON_ARMS = _with_indels([_ANTICODON_ARM], "27a 28a 29a 30a 32a 39a 40a 41a 42a", "32 38")

_STANDARD = Parts(
    [_ACCEPTOR],
    _d_arms(range(1, 4), range(1, 4)),
    [_ANTICODON_ARM],
    _VARIABLE_LOOPS + _VARIABLE_ARMS,
    [_T_ARM],
)
_IRREGULAR = _STANDARD._replace(
    d_arm=_d_arms(range(5), range(5))
    + _with_indels(_STANDARD.d_arm, "9a 26a", "9 26")[len(_STANDARD.d_arm) :],
    anticodon_arm=_ANTICODON_ARMS,
    t_arm=_with_indels([_T_ARM], "49a 50a 51a 52a 60a 61a 62a 63a 64a 65a", "60 65"),
)
_SELENOCYSTEINE = _STANDARD._replace(
    acceptor=[_edit(_ACCEPTOR, ["5a", "67b"])],
    d_arm=_d_arms([1], [2]),
    variable=[shape for shape in _VARIABLE_ARMS if len(shape) >= 15],
)

# Few loops in animal mitochondria have G18 G19 to go by, so they are numbered as MODOMICS numbers them: a
# loop of 3 or 4 has no 18 and 19, and in a longer one those two lie near the middle.
_REDUCED_D_ARMS = [
    (*run(8, 15), *run(21, 26)),
    (*run(8, 16), *run(21, 26)),
    *(
        arm
        for before, afters in enumerate([(0,), (0, 1, 2, 3), (0, 1, 2, 3), (1, 2, 3)])
        for arm in _d_arms([before], afters)
    ),
]
_REDUCED_T_LOOPS = [(*run(54, 60), "60a", "60b")[:size] for size in range(1, 10)]
_REDUCED = Parts(
    [_ACCEPTOR],
    [
        *_with_indels(_REDUCED_D_ARMS, "26a", "8 26"),
        *(_edit(shape, ["26a"], ["8"]) for shape in _REDUCED_D_ARMS[:6]),  # mammalian Ser(UCN)
        *(("8", "9", *run(27 - size, 26)) for size in range(1, 11)),  # a loop in place of the arm
    ],
    _with_indels([_ANTICODON_ARM], "32a 41a", ""),
    _VARIABLE_LOOPS[:4],
    [
        (*run(49, 48 + pairs), *loop, *run(66 - pairs, 65))
        for pairs, loop in product((5, 4, 3, 2, 0), _REDUCED_T_LOOPS)
        if len(loop) > 2 or not pairs  # with no pairs, the loop stands in place of the arm
    ],
)

KINDS = {
    "standard": _STANDARD,
    "selenocysteine-8/5": _SELENOCYSTEINE,
    "selenocysteine-9/4": _SELENOCYSTEINE._replace(
        acceptor=[_edit(_ACCEPTOR, ["5a", "5b", "67a", "67b"])], t_arm=[run(50, 64)]
    ),
    "irregular": _IRREGULAR,  # bulges and odd loops
    "irregular selenocysteine": _SELENOCYSTEINE._replace(
        d_arm=_with_indels(_SELENOCYSTEINE.d_arm, "9a 17 26a", "9 26"),
        anticodon_arm=_ANTICODON_ARMS,
        t_arm=_IRREGULAR.t_arm,
    ),
    "reduced": _REDUCED,  # animal mitochondria: short or missing arms, few conserved bases
}
STANDARD, SELENOCYSTEINE_8_5, SELENOCYSTEINE_9_4, IRREGULAR, IRREGULAR_SELENOCYSTEINE, REDUCED = range(
    len(KINDS)
)
ACCEPTOR, D_ARM, ANTICODON_ARM, VARIABLE, T_ARM = range(len(Parts._fields))
SELENOCYSTEINE_KINDS = (SELENOCYSTEINE_8_5, SELENOCYSTEINE_9_4, IRREGULAR_SELENOCYSTEINE)


class Term(NamedTuple):
    """A base pair, as two offsets in a shape. For an unpaired base the two are the same."""

    first: int
    second: int
    name: str  # of its table of scores, such as "8" or "1:72"


def terms_of(kind: int, shape: Shape) -> list[Term]:
    """The pairs and unpaired bases whose scores add up to that of a shape."""
    partners = PAIRS | SELENOCYSTEINE_PAIRS if kind in SELENOCYSTEINE_KINDS else PAIRS
    offset = {label: i for i, label in enumerate(shape)}
    pairs = {label: partners[label] for label in shape if partners.get(label) in offset}
    paired_with_earlier = set(pairs.values())
    suffix = _suffix(shape) if kind == REDUCED else ""
    return [
        Term(i, offset[pairs[label]], f"{label}:{pairs[label]}")
        if label in pairs
        else Term(i, i, label + suffix)
        for i, label in enumerate(shape)
        if label not in paired_with_earlier
    ]


def _suffix(shape: Shape) -> str:
    """A suffix that gives the unpaired bases of a reduced arm other scores than those of a full arm."""
    if ("9" in shape and "10" not in shape) or ("54" in shape and "49" not in shape):
        return " without a stem"
    if "54" in shape and ("60" not in shape or "60a" in shape or "53" not in shape):
        return " in an odd T-arm"
    return ""
