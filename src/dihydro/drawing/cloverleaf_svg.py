"""A numbered tRNA as an SVG cloverleaf."""

import cmath
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from dihydro.drawing import svg
from dihydro.drawing.labels import ANTICODON, UNIT, set_labels
from dihydro.drawing.layout import BASE_RADIUS, INTRON_SCALE, Layout, Points, lay_out
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.trna.sprinzl import D_POSITIONS, INTRON

_MARGIN, _HEADING, _LEAST_WIDTH = 10, 72, 430
_KEY_LINES = (
    "Circles are uridines, and D is one predicted to be dihydrouridine.",
    "Numbers are Sprinzl positions. Dash: Watson–Crick pair. Dot: G·U.",
)
_KNOCK_OUT_LINE = "KO: a uridine whose enzyme is knocked out."
_LINE_HEIGHT = 15


class Drawable(Protocol):
    """What the drawing shows of a `dihydro.Trna`."""

    @property
    def title(self) -> str: ...
    @property
    def label(self) -> str: ...
    @property
    def place(self) -> str: ...
    @property
    def knocked_out(self) -> tuple[str, ...]: ...
    @property
    def traits(self) -> list[str]: ...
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


class Marks(NamedTuple):
    """What a variant adds to a drawing."""

    role: str  # goes before the name, such as "Reference"
    changed: range  # the indices of the bases to ring
    remarks: Mapping[str, str]  # words to set beside some Sprinzl positions


class _Skeleton(NamedTuple):
    """What all tRNAs with the same Sprinzl positions share."""

    backbone: str
    points: list[complex]  # of the bases, in pixels
    radii: list[float]
    letters: list[str]  # the start of each base's text element, or nothing in a folded intron


class _Frame(NamedTuple):
    """The labels around a cloverleaf, and the room that it takes with them."""

    labels: str
    width: float
    height: float
    shift: complex


def draw_cloverleaf(trna: Drawable, *, with_key: bool = True, marks: Marks | None = None) -> str:
    skeleton = _skeleton(trna.sprinzl)
    scored = [(at, score) for at, score in enumerate(trna.scores) if score is not None]
    calls = tuple(at for at, score in scored if score >= CALL_THRESHOLD)
    uridines = tuple(trna.sprinzl[at] for at, _ in scored if trna.sprinzl[at] in D_POSITIONS)
    lost = {label: f"U{label} KO" for label in uridines if label in trna.knocked_out}
    remarks = lost | dict(marks.remarks if marks else {})
    labels, width, height, shift = _frame(trna.sprinzl, calls, uridines, tuple(remarks.items()))

    name = f"{marks.role}: {trna.title}" if marks else trna.title
    parts = [
        *_heading(width, name, trna, trna.traits),
        svg.moved(shift.real, shift.imag),
        '<g fill="none" stroke-linecap="round" stroke-linejoin="round">',
        skeleton.backbone,
        _pairs(trna, skeleton.points),
        "</g>",
        *_bases(trna, skeleton, scored),
        _rings(trna, lay_out(trna.sprinzl), marks) if marks else "",
        labels,
        "</g>",
    ]
    if with_key:
        key, key_height = _key(bool(lost))
        parts += [svg.moved((width - _LEAST_WIDTH) / 2, height), *key, "</g>"]
        height += key_height
    called = ", ".join(trna.sprinzl[at] for at in calls) or "no position"
    return svg.document(width, height, f"Cloverleaf of {name}, with D called at {called}", parts)


@lru_cache(1024)
def _skeleton(sprinzl: tuple[str, ...]) -> _Skeleton:
    layout = lay_out(sprinzl)
    points, radii = ((values * UNIT).tolist() for values in layout.bases())
    letters = [
        "" if cmath.isnan(at) else f'<text x="{round(at.real)}" y="{round(at.imag) + 4 - (label == INTRON)}"'
        for at, label in zip(points, sprinzl, strict=True)
    ]
    return _Skeleton("".join(_backbone(layout)), points, radii, letters)


@lru_cache(1024)
def _frame(
    sprinzl: tuple[str, ...],
    calls: tuple[int, ...],
    uridines: tuple[str, ...],
    remarks: tuple[tuple[str, str], ...],
) -> _Frame:
    labels = set_labels(sprinzl, calls, uridines, remarks)
    groups = []
    for style in dict.fromkeys(style for _, _, style in labels.placed):
        texts = (svg.text(at.real, at.imag, words) for at, words, its in labels.placed if its == style)
        groups.append(f"<g {style}>{''.join(texts)}</g>")
    low, high = labels.centres - labels.halves, labels.centres + labels.halves
    left, right, top, bottom = low.real.min(), high.real.max(), low.imag.min(), high.imag.max()
    width = float(max(right - left + 2 * _MARGIN, _LEAST_WIDTH))
    shift = complex((width - left - right) / 2, _HEADING - top)
    return _Frame("".join(groups), width, float(bottom - top + _HEADING + _MARGIN), shift)


def draw_unfolded(reference: Drawable, role: str) -> str:
    """What stands in for a mutant that is no cloverleaf any more."""
    words = "No tRNA is found here, so no site is scored."
    parts = [
        *_heading(_LEAST_WIDTH, f"{role}: unfolded", reference, []),
        svg.text(_LEAST_WIDTH / 2, 2 * _HEADING, words, 'font-size="14"'),
    ]
    return svg.document(_LEAST_WIDTH, 3 * _HEADING, words, parts)


def draw_key(has_knock_out: bool = False) -> str:
    """The key alone, for many cloverleaves that share it."""
    key, height = _key(has_knock_out)
    return svg.document(_LEAST_WIDTH, height, "The darker a uridine, the likelier it is D", key)


def _key(has_knock_out: bool) -> tuple[list[str], int]:
    """Its parts and its height."""
    lines = [*_KEY_LINES, *[_KNOCK_OUT_LINE] * has_knock_out]
    top = svg.SCALE_HEIGHT + 12
    parts = [
        svg.moved((_LEAST_WIDTH - svg.SCALE_WIDTH) / 2, 0),
        svg.scale(),
        f'</g><g font-size="11" fill="{svg.MUTED}">',
        *(svg.text(_LEAST_WIDTH / 2, top + _LINE_HEIGHT * at, line) for at, line in enumerate(lines)),
        "</g>",
    ]
    return parts, svg.SCALE_HEIGHT + _LINE_HEIGHT * len(lines) + 6


def _heading(width: float, name: str, trna: Drawable, traits: list[str]) -> list[str]:
    """The report's script finds the label and the place by their classes, to put another copy's there."""
    label, place = (svg.shorten(text, svg.LONGEST_LABEL) for text in (trna.label, trna.place))
    muted = f'font-size="11" fill="{svg.MUTED}"'
    return [
        svg.text(width / 2, 18, name, 'font-size="16" font-weight="700"'),
        svg.text(width / 2, 35, label, 'class="label" font-size="11"'),
        svg.text(width / 2, 50, " · ".join(traits), muted),
        svg.text(width / 2, 64, place, f'class="place" {muted}') * (place != label),
    ]


def _rings(trna: Drawable, layout: Layout, marks: Marks) -> str:
    """A solid ring on each changed base, and a dashed one on each other base that has a remark."""
    points, radii = layout.bases()
    for intron in layout.introns:
        if intron.folded:  # its loop stands for all its bases
            first = trna.sprinzl.index(layout.labels[intron.after]) + 1
            points[first : first + intron.size] = intron.points.mean()
    remarked = [trna.sprinzl.index(label) for label in marks.remarks if label in trna.sprinzl]
    dashes = dict.fromkeys(remarked, ' stroke-dasharray="4 3"') | dict.fromkeys(marks.changed, "")
    rings = dict.fromkeys(
        f'<circle cx="{points[at].real * UNIT:.0f}" cy="{points[at].imag * UNIT:.0f}" '
        f'r="{radii[at] * UNIT + 2:.0f}"{dash}/>'
        for at, dash in dashes.items()
    )
    return f'<g class="rings" fill="none" stroke="{svg.BLUE}" stroke-width="2.5">{"".join(rings)}</g>'


def _line(points: Points, colour: str, width: float, more: str = "") -> str:
    path = " ".join(map(str, np.rint(points * UNIT).view(np.float64).astype(int).tolist()))
    return f'<path d="M{path}" stroke="{colour}" stroke-width="{width:.3g}"{more}/>'


def _backbone(layout: Layout) -> list[str]:
    """A ribbon under the bases, and a dotted line for the part that a fragment lacks."""
    points, present, width = layout.points, layout.present, 1.8 * BASE_RADIUS * UNIT
    lacking = [points[: present.start + 1], points[present.stop - 1 :]]
    parts = [_line(part, svg.FAINT, 2, ' stroke-dasharray=".1 6"') for part in lacking if len(part) > 1]
    for intron in layout.introns:
        mouth = points[intron.after : intron.after + 2].mean(keepdims=True)
        loop = np.concatenate([mouth, intron.points, mouth])
        if intron.folded:
            parts.append(_line(loop, svg.MUTED, 1.5, ' stroke-dasharray="3 4"'))
        else:
            parts.append(_line(loop, "#f1f3f7", width * INTRON_SCALE))
    parts.append(_line(points[present], svg.BACKBONE, width))
    anticodon = [at for at in range(present.start, present.stop) if layout.labels[at] in ANTICODON]
    if len(anticodon) == len(ANTICODON):
        first, middle, last = points[anticodon]
        bend, steps = 2 * middle - (first + last) / 2, np.linspace(0, 1, 9)  # a parabola through all three
        curve = (1 - steps) ** 2 * first + 2 * steps * (1 - steps) * bend + steps**2 * last
        parts.append(_line(curve, svg.PALE_BLUE, width + 9))
    return parts


def _pairs(trna: Drawable, points: list[complex]) -> str:
    """A dash for each Watson-Crick pair, and a dot for G·U."""
    dashes, dots, opened = [], [], []
    for at, mark in enumerate(trna.structure):
        if mark == "(":
            opened.append(at)
        elif mark == ")":
            partner = opened.pop()
            dash, dot = _pair_marks(points[partner], points[at])
            if trna.sequence[at] + trna.sequence[partner] in ("GU", "UG"):
                dots.append(dot)
            else:
                dashes.append(dash)
    return f'<path d="{"".join(dashes)}" stroke="{svg.MUTED}" stroke-width="1.6"/>{"".join(dots)}'


@lru_cache(4096)
def _pair_marks(one: complex, other: complex) -> tuple[str, str]:
    """The dash between two bases, as part of a path, and the dot."""
    middle, span = (one + other) / 2, (other - one) * 0.24
    start = middle - span / 2
    return (
        f"M{start.real:.0f} {start.imag:.0f}l{span.real:.0f} {span.imag:.0f}",
        f'<circle cx="{middle.real:.0f}" cy="{middle.imag:.0f}" r="2.3" fill="{svg.MUTED}"/>',
    )


def _bases(trna: Drawable, skeleton: _Skeleton, scored: list[tuple[int, float]]) -> list[str]:
    """A disc for each scored uridine, and over them the letters. An intron's are small."""
    small = f' font-size="10" fill="{svg.MUTED}"'
    letters = [
        start and (f"{start}{small}>{base.lower()}</text>" if label == INTRON else f"{start}>{base}</text>")
        for start, base, label in zip(skeleton.letters, trna.sequence, trna.sprinzl, strict=True)
    ]
    discs = []
    for at, score in scored:
        if not letters[at]:
            continue
        label = trna.sprinzl[at]
        shown = score if score >= svg.LEAST_SHOWN else 0.0  # most discs look alike, and so are made once
        discs.append(_disc(skeleton.points[at], skeleton.radii[at], label, shown, label in trna.knocked_out))
        if score >= CALL_THRESHOLD:
            style = f' fill="{svg.ink_on(score)}" font-weight="700"' + ' font-size="10"' * (label == INTRON)
            letters[at] = f"{skeleton.letters[at]}{style}>D</text>"
    return [f'<g stroke="{svg.OUTLINE}">', *discs, '</g><g pointer-events="none">', *letters, "</g>"]


@lru_cache(4096)
def _disc(point: complex, radius: float, label: str, score: float, knocked_out: bool) -> str:
    if knocked_out:
        paint, said = f'fill="#fff" stroke="{svg.BLUE}" stroke-width="2"', "knocked out"
    else:
        paint = f'fill="{svg.shade(score)}"' + f' stroke="{svg.CALLED}"' * (score >= CALL_THRESHOLD)
        said = svg.brief(score)
    tooltip = svg.tooltip(f"U{' in the intron' if label == INTRON else label}: {said}")
    circle = f'cx="{round(point.real)}" cy="{round(point.imag)}" r="{round(radius)}"'
    return f"<circle {circle} {paint}>{tooltip}</circle>"
