"""A numbered tRNA as an SVG cloverleaf."""

import cmath
from functools import lru_cache
from typing import Protocol

import numpy as np

from dihydro.drawing import svg
from dihydro.drawing.layout import BASE_RADIUS, INTRON_SCALE, Layout, Points, lay_out
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.trna.sprinzl import D_POSITIONS, INTRON


class Drawable(Protocol):
    """What the drawing shows of a `dihydro.Trna`."""

    @property
    def name(self) -> str: ...
    @property
    def place(self) -> str: ...
    @property
    def sequence(self) -> str: ...
    @property
    def sprinzl(self) -> tuple[str, ...]: ...
    @property
    def structure(self) -> str: ...
    @property
    def scores(self) -> tuple[float | None, ...]: ...
    @property
    def calls(self) -> list[str]: ...


_UNIT = 20  # pixels for one step of the backbone
_MARGIN, _HEADING, _LEAST_WIDTH = 10, 44, 430
_NUMBERED = ("1", "10", "20", "30", "40", "53", "60", "70")
_ANTICODON = ("34", "35", "36")
# Where a label may stand: straight out from its base if there is room, else turned further and further.
_TURNS = np.exp(1j * np.radians([0, *(side * angle for angle in range(20, 181, 20) for side in (1, -1))]))


class _Labels:
    """Sets text beside the bases, clear of them and of other text. All in pixels."""

    def __init__(self, points: Points, radii: np.ndarray) -> None:
        self.centres, self.halves = points, radii * (1 + 1j)  # half the width and half the height
        self.placed: list[tuple[complex, str, str]] = []

    def add(self, at: complex, outwards: complex, words: str, style: str, size: int, needed: bool) -> None:
        half = complex(size * sum(0.15 if mark in "ilrt,′ " else 0.3 for mark in words), 0.42 * size)
        ways = outwards / abs(outwards) * _TURNS
        reach = 0.52 * _UNIT + np.abs(ways.real) * half.real + np.abs(ways.imag) * half.imag + 2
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


def draw_cloverleaf(trna: Drawable, *, with_key: bool = True) -> str:
    layout = lay_out(trna.sprinzl)
    points, radii = layout.bases()
    points, radii = points * _UNIT, radii * _UNIT
    scored = [(at, score) for at, score in enumerate(trna.scores) if score is not None]
    labels = _label(
        trna.sprinzl,
        tuple(at for at, score in scored if score >= CALL_THRESHOLD),
        tuple(trna.sprinzl[at] for at, _ in scored if trna.sprinzl[at] in D_POSITIONS),
    )
    low, high = labels.centres - labels.halves, labels.centres + labels.halves
    left, right, top, bottom = low.real.min(), high.real.max(), low.imag.min(), high.imag.max()
    width = max(right - left + 2 * _MARGIN, _LEAST_WIDTH)
    height = bottom - top + _HEADING + _MARGIN
    shift = complex((width - left - right) / 2, _HEADING - top)

    parts = [
        svg.text(width / 2, 18, trna.name, 'font-size="16" font-weight="700"'),
        svg.text(width / 2, 35, svg.shorten(trna.place, 48), f'fill="{svg.MUTED}"'),
        f'<g transform="translate({shift.real:.0f} {shift.imag:.0f})">',
        '<g fill="none" stroke-linecap="round" stroke-linejoin="round">',
        *_backbone(layout),
        _pairs(trna, points),
        "</g>",
        *_bases(trna, points, radii),
    ]
    for style in dict.fromkeys(style for _, _, style in labels.placed):
        own = (svg.text(at.real, at.imag, words) for at, words, its in labels.placed if its == style)
        parts.append(f"<g {style}>{''.join(own)}</g>")
    parts.append("</g>")
    if with_key:
        parts.append(
            f'<g transform="translate({(width - svg.KEY_WIDTH) / 2:.0f} {height:.0f})">{svg.key_parts()}</g>'
        )
        height += svg.KEY_HEIGHT + 4
    calls = ", ".join(trna.calls) or "no position"
    return svg.document(width, height, f"Cloverleaf of {trna.name}, with D called at {calls}", parts)


def _line(points: Points, colour: str, width: float, more: str = "") -> str:
    path = " ".join(map(str, np.rint(points * _UNIT).view(np.float64).astype(int).tolist()))
    return f'<path d="M{path}" stroke="{colour}" stroke-width="{width:.3g}"{more}/>'


def _backbone(layout: Layout) -> list[str]:
    """A ribbon under the bases, and a dotted line for the part that a fragment lacks."""
    points, own, width = layout.points, layout.own, 1.8 * BASE_RADIUS * _UNIT
    lacking = [points[: own.start + 1], points[own.stop - 1 :]]
    parts = [_line(part, svg.FAINT, 2, ' stroke-dasharray=".1 6"') for part in lacking if len(part) > 1]
    for intron in layout.introns:
        mouth = points[intron.after : intron.after + 2].mean(keepdims=True)
        loop = np.concatenate([mouth, intron.points, mouth])
        if intron.folded:
            parts.append(_line(loop, svg.MUTED, 1.5, ' stroke-dasharray="3 4"'))
        else:
            parts.append(_line(loop, "#f1f3f7", width * INTRON_SCALE))
    parts.append(_line(points[own], svg.BACKBONE, width))
    anticodon = [at for at in range(own.start, own.stop) if layout.labels[at] in _ANTICODON]
    if len(anticodon) == len(_ANTICODON):
        first, middle, last = points[anticodon]
        bend, steps = 2 * middle - (first + last) / 2, np.linspace(0, 1, 9)  # a parabola through all three
        curve = (1 - steps) ** 2 * first + 2 * steps * (1 - steps) * bend + steps**2 * last
        parts.append(_line(curve, svg.PALE_BLUE, width + 9))
    return parts


def _pairs(trna: Drawable, points: Points) -> str:
    """A dash for each Watson-Crick pair, and a dot for G·U."""
    dashes, dots, opened, places = [], [], [], points.tolist()
    for at, mark in enumerate(trna.structure):
        if mark == "(":
            opened.append(at)
        elif mark == ")":
            partner = opened.pop()
            middle, span = (places[at] + places[partner]) / 2, (places[at] - places[partner]) * 0.24
            if {trna.sequence[at], trna.sequence[partner]} == {"G", "U"}:
                dots.append(
                    f'<circle cx="{middle.real:.0f}" cy="{middle.imag:.0f}" r="2.3" fill="{svg.MUTED}"/>'
                )
            else:
                start = middle - span / 2
                dashes.append(f"M{start.real:.0f} {start.imag:.0f}l{span.real:.0f} {span.imag:.0f}")
    return f'<path d="{"".join(dashes)}" stroke="{svg.MUTED}" stroke-width="1.6"/>{"".join(dots)}'


def _bases(trna: Drawable, points: Points, radii: np.ndarray) -> list[str]:
    discs, letters, small = [], [], []
    for base, label, score, point, radius in zip(
        trna.sequence, trna.sprinzl, trna.scores, points.tolist(), radii.tolist(), strict=True
    ):
        if cmath.isnan(point):  # in a folded intron
            continue
        x, y, style = round(point.real), round(point.imag), ""
        if score is not None:
            if score >= CALL_THRESHOLD:
                base, style = "D", f' fill="{svg.ink_on(score)}" font-weight="700"'
            discs.append(
                f'<circle cx="{x}" cy="{y}" r="{radius:.0f}" fill="{svg.shade(score)}"'
                + (f' stroke="{svg.CALLED}">' if style else ">")
                + svg.tooltip(f"U{' in the intron' if label == INTRON else label}: {svg.brief(score)}")
                + "</circle>"
            )
        if label == INTRON:
            small.append(f'<text x="{x}" y="{y + 3}"{style}>{base if style else base.lower()}</text>')
        else:
            letters.append(f'<text x="{x}" y="{y + 4}"{style}>{base}</text>')
    intron = f'<g font-size="10" fill="{svg.MUTED}">{"".join(small)}</g>' if small else ""
    return [f'<g stroke="{svg.OUTLINE}">', *discs, '</g><g pointer-events="none">', *letters, intron, "</g>"]


@lru_cache(1024)
def _label(sprinzl: tuple[str, ...], calls: tuple[int, ...], uridines: tuple[str, ...]) -> _Labels:
    """`calls` are indices of bases, and `uridines` the positions that are numbered for holding one."""
    layout = lay_out(sprinzl)
    chain = layout.points * _UNIT
    rungs = [(chain[a] + chain[b]) / 2 for a, b in layout.pairs]
    taken = np.concatenate([chain, rungs, *(intron.points * _UNIT for intron in layout.introns)])
    radii = np.full(len(taken), 0.44 * _UNIT)
    radii[len(chain) :] *= INTRON_SCALE
    labels = _Labels(taken, radii)
    outwards = dict(zip(layout.labels, np.gradient(chain) * 1j, strict=True))
    place = dict(zip(layout.labels[layout.own], chain[layout.own], strict=True))
    called = [sprinzl[at] for at in calls if sprinzl[at] != INTRON]

    plain, ends = f'font-size="10" fill="{svg.MUTED}"', f'font-size="12" fill="{svg.MUTED}"'
    bold = f'font-size="13" font-weight="700" fill="{svg.CALLED}"'
    for label in called:
        labels.add(place[label], outwards[label], svg.call_name(label), bold, 13, True)
    for label, words, turn in [(sprinzl[0], "5′", 1j), (sprinzl[-1], "3′", -1j)]:
        labels.add(place[label], outwards[label] * turn, words, ends, 12, True)
    if all(label in place for label in _ANTICODON):
        labels.add(place["35"] + 5j, 1j, "anticodon", f'font-size="11" fill="{svg.BLUE}"', 11, True)
    for intron in layout.introns:
        loop = intron.points * _UNIT
        away = loop.mean() - chain[intron.after : intron.after + 2].mean()
        words = f"intron, {intron.size:,} nt"
        first = sprinzl.index(layout.labels[intron.after]) + 1
        hidden = sum(first <= at < first + intron.size for at in calls)
        if intron.folded and hidden:
            words += f", {hidden} D"
        if intron.size >= 14 and not intron.folded:  # there is room inside
            labels.placed += [
                (loop.mean() - 2j, "intron", plain),
                (loop.mean() + 10j, f"{intron.size} nt", plain),
            ]
        else:
            labels.add(loop[len(loop) // 2], away, words, plain, 10, True)
    for label in dict.fromkeys([*uridines, "-1", *_NUMBERED]):
        if label in place and label not in called:
            labels.add(place[label], outwards[label], label.replace("-", "−"), plain, 10, False)
    return labels
