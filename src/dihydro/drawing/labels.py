"""The words around a cloverleaf: calls, Sprinzl numbers, its ends and its introns."""

import numpy as np

from dihydro.drawing import svg
from dihydro.drawing.layout import INTRON_SCALE, Layout, Points, lay_out
from dihydro.trna.sprinzl import INTRON

UNIT = 20  # pixels for one step of the backbone
ANTICODON = ("34", "35", "36")

_NUMBERED = ("1", "10", "20", "30", "40", "53", "60", "70")
_ROOMY_INTRON = 14  # bases: from this size its name fits inside its loop
# Where a label may stand: straight out from its base if there is room, else turned further and further.
_TURNS = np.exp(1j * np.radians([0, *(side * angle for angle in range(20, 181, 20) for side in (1, -1))]))
_PLAIN = f'font-size="10" fill="{svg.MUTED}"'


class Labels:
    """Sets text beside the bases, clear of them and of other text. All in pixels."""

    def __init__(self, points: Points, radii: np.ndarray) -> None:
        self.centres, self.halves = points, radii * (1 + 1j)  # half the width and half the height
        self.placed: list[tuple[complex, str, str]] = []

    def add(self, at: complex, outwards: complex, words: str, style: str, size: int, needed: bool) -> None:
        letters = sum(0.5 if mark in "ilrt,′ " else 1 for mark in words)
        half = size * complex(letters * (0.36 if "font-weight" in style else 0.3), 0.42)  # bold is wider
        ways = outwards / abs(outwards) * _TURNS
        reach = 0.52 * UNIT + np.abs(ways.real) * half.real + np.abs(ways.imag) * half.imag + 2
        places = at + ways * reach
        apart = places[:, None] - self.centres
        gaps = np.maximum(
            np.abs(apart.real) - self.halves.real - half.real,
            np.abs(apart.imag) - self.halves.imag - half.imag,
        ).min(axis=1)
        free = gaps > -1.5  # bases are round, so the corners of their boxes are empty
        if needed or free[:7].any():
            place = places[free.argmax() if free.any() else gaps.argmax()]
            self.centres = np.append(self.centres, place)
            self.halves = np.append(self.halves, half + 3 + 2.5j)
            self.placed.append((place + 0.36j * size, words, style))


def set_labels(
    sprinzl: tuple[str, ...],
    calls: tuple[int, ...],
    uridines: tuple[str, ...],
    remarks: tuple[tuple[str, str], ...] = (),
) -> Labels:
    """Label a cloverleaf. `calls` are the indices of the bases that are called D.

    The positions in `uridines` are numbered. Those in `remarks` get its words in place of their usual label.
    """
    layout = lay_out(sprinzl)
    chain = layout.points * UNIT
    rungs = [(chain[a] + chain[b]) / 2 for a, b in layout.pairs]
    taken = np.concatenate([chain, rungs, *(intron.points * UNIT for intron in layout.introns)])
    radii = np.full(len(taken), 0.44 * UNIT)
    radii[len(chain) :] *= INTRON_SCALE
    labels = Labels(taken, radii)
    outwards = dict(zip(layout.labels, np.gradient(chain) * 1j, strict=True))
    place = dict(zip(layout.labels[layout.present], chain[layout.present], strict=True))

    def bold(colour: str) -> str:
        return f'font-size="13" font-weight="700" fill="{colour}"'

    named = {label: (words, bold(svg.BLUE)) for label, words in remarks if label in place}
    for label in (sprinzl[at] for at in calls if sprinzl[at] != INTRON):
        named.setdefault(label, (svg.call_name(label), bold(svg.CALLED)))
    for label, (words, style) in named.items():
        labels.add(place[label], outwards[label], words, style, 13, True)
    for label, words, turn in [(sprinzl[0], "5′", 1j), (sprinzl[-1], "3′", -1j)]:
        labels.add(place[label], outwards[label] * turn, words, f'fill="{svg.MUTED}"', 12, True)
    if all(label in place for label in ANTICODON):
        labels.add(place["35"] + 5j, 1j, "anticodon", f'font-size="11" fill="{svg.BLUE}"', 11, True)
    _name_introns(labels, layout, sprinzl, calls)
    for label in dict.fromkeys([*uridines, "-1", *_NUMBERED]):
        if label in place and label not in named:
            labels.add(place[label], outwards[label], label.replace("-", "−"), _PLAIN, 10, False)
    return labels


def _name_introns(labels: Labels, layout: Layout, sprinzl: tuple[str, ...], calls: tuple[int, ...]) -> None:
    for intron in layout.introns:
        loop = intron.points * UNIT
        if intron.size >= _ROOMY_INTRON and not intron.folded:
            labels.placed.append((loop.mean() - 2j, "intron", _PLAIN))
            labels.placed.append((loop.mean() + 10j, f"{intron.size} nt", _PLAIN))
            continue
        words = f"intron, {intron.size:,} nt"
        first = sprinzl.index(layout.labels[intron.after]) + 1
        hidden = sum(first <= at < first + intron.size for at in calls)
        if intron.folded and hidden:
            words += f", {hidden} D"
        away = loop.mean() - layout.points[intron.after : intron.after + 2].mean() * UNIT
        labels.add(loop[len(loop) // 2], away, words, _PLAIN, 10, True)
