"""A numbered tRNA as an SVG cloverleaf."""

import cmath
from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from dihydro.drawing import svg
from dihydro.drawing.labels import ANTICODON, UNIT, set_labels
from dihydro.drawing.layout import BASE_RADIUS, INTRON_SCALE, Layout, Points, lay_out
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.trna.sprinzl import D_POSITIONS, INTRON

_MARGIN, _HEADING, _LEAST_WIDTH = 10, 60, 430
_KEY_HEIGHT = svg.SCALE_HEIGHT + 36


class Drawable(Protocol):
    """What the drawing shows of a `dihydro.Trna`."""

    @property
    def title(self) -> str: ...
    @property
    def label(self) -> str: ...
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


def draw_cloverleaf(trna: Drawable, *, with_key: bool = True, marks: Marks | None = None) -> str:
    layout = lay_out(trna.sprinzl)
    points, radii = layout.bases()
    points, radii = points * UNIT, radii * UNIT
    scored = [(at, score) for at, score in enumerate(trna.scores) if score is not None]
    labels = set_labels(
        trna.sprinzl,
        tuple(at for at, score in scored if score >= CALL_THRESHOLD),
        tuple(trna.sprinzl[at] for at, _ in scored if trna.sprinzl[at] in D_POSITIONS),
        tuple(marks.remarks.items()) if marks else (),
    )
    low, high = labels.centres - labels.halves, labels.centres + labels.halves
    left, right, top, bottom = low.real.min(), high.real.max(), low.imag.min(), high.imag.max()
    width = max(right - left + 2 * _MARGIN, _LEAST_WIDTH)
    height = bottom - top + _HEADING + _MARGIN
    shift = complex((width - left - right) / 2, _HEADING - top)

    name = f"{marks.role}: {trna.title}" if marks else trna.title
    parts = [
        *_heading(width, name, trna.label, trna.traits),
        svg.moved(shift.real, shift.imag),
        '<g fill="none" stroke-linecap="round" stroke-linejoin="round">',
        *_backbone(layout),
        _pairs(trna, points),
        "</g>",
        *_bases(trna, points, radii),
        _rings(trna, layout, marks) if marks else "",
    ]
    for style in dict.fromkeys(style for _, _, style in labels.placed):
        texts = (svg.text(at.real, at.imag, words) for at, words, its in labels.placed if its == style)
        parts.append(f"<g {style}>{''.join(texts)}</g>")
    parts.append("</g>")
    if with_key:
        parts += [svg.moved((width - _LEAST_WIDTH) / 2, height), *_key_parts(), "</g>"]
        height += _KEY_HEIGHT
    calls = ", ".join(trna.calls) or "no position"
    return svg.document(width, height, f"Cloverleaf of {name}, with D called at {calls}", parts)


def draw_unfolded(reference: Drawable, role: str) -> str:
    """What stands in for a mutant that is no cloverleaf any more."""
    words = "No tRNA is found here, so no site is scored."
    parts = [
        *_heading(_LEAST_WIDTH, f"{role}: unfolded", reference.label, []),
        svg.text(_LEAST_WIDTH / 2, 2 * _HEADING, words, 'font-size="14"'),
    ]
    return svg.document(_LEAST_WIDTH, 3 * _HEADING, words, parts)


def draw_key() -> str:
    """The key alone, for many cloverleaves that share it."""
    return svg.document(_LEAST_WIDTH, _KEY_HEIGHT, "The darker a uridine, the likelier it is D", _key_parts())


def _key_parts() -> list[str]:
    lines = [
        "Circles are uridines, and D is one predicted to be dihydrouridine.",
        "Numbers are Sprinzl positions. Dash: Watson–Crick pair. Dot: G·U.",
    ]
    return [
        svg.moved((_LEAST_WIDTH - svg.SCALE_WIDTH) / 2, 0),
        svg.scale(),
        f'</g><g font-size="11" fill="{svg.MUTED}">',
        *(svg.text(_LEAST_WIDTH / 2, svg.SCALE_HEIGHT + 12 + 15 * at, line) for at, line in enumerate(lines)),
        "</g>",
    ]


def _heading(width: float, name: str, label: str, traits: list[str]) -> list[str]:
    """The report's script finds the label by its class, to put another copy's in its place."""
    return [
        svg.text(width / 2, 18, name, 'font-size="16" font-weight="700"'),
        svg.text(width / 2, 35, svg.shorten(label, svg.LONGEST_LABEL), 'class="label" font-size="11"'),
        svg.text(width / 2, 50, " · ".join(traits), f'font-size="11" fill="{svg.MUTED}"'),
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
