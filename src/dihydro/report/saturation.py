"""What every substitution in a tRNA does: a map of position by base, as SVG."""

from typing import Any, NamedTuple

from markupsafe import Markup

from dihydro.drawing import svg
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.numbered import Trna
from dihydro.prediction.variants.effects import EFFECTS
from dihydro.report.gathered.changes import Saturated
from dihydro.report.pairs import spell_effect
from dihydro.report.searched import site_facts, trna_facts
from dihydro.report.table import LONGEST_TEXT
from dihydro.trna.sprinzl import D_POSITIONS, INTRON

_CELL, _LEFT, _TOP = 13, 84, 58
_BASES = "ACGU"
_BOTTOM = _TOP + _CELL * len(_BASES)
_LEAST_WIDTH = 960  # room for the legend
_UNCHANGED = "#eef1f5"


class _Look(NamedTuple):
    sign: str  # so that the map reads in grey too
    paper: str
    ink: str
    meaning: str


_LOOKS = {
    "lost": _Look("−", svg.BLUE, "#fff", "a D is lost"),
    "gained": _Look("+", svg.CALLED, "#fff", "a D is gained"),
    "weaker": _Look("↓", svg.PALE_BLUE, svg.INK, "another site is weaker"),
    "stronger": _Look("↑", svg.shade(0.25), svg.INK, "another site is stronger"),
    "unfolded": _Look("×", svg.MUTED, "#fff", "no tRNA is found"),
}
_NO_EFFECT = _Look("", _UNCHANGED, svg.INK, "no change")
_REFERENCE_BASE = _Look("•", _UNCHANGED, svg.MUTED, "the tRNA’s own base")


class DrawnMap(NamedTuple):
    copies: Saturated
    drawing: Markup
    facts: dict[str, Any]


def draw_map(saturated: Saturated) -> DrawnMap:
    trna = saturated.trna
    exons = [at for at, label in enumerate(trna.sprinzl) if label != INTRON]
    lefts = {at: _LEFT + column * _CELL for column, at in enumerate(exons)}
    right = _LEFT + _CELL * len(exons)
    start = 'text-anchor="start"'
    parts = [
        svg.text(4, 16, trna.title, f'font-size="14" font-weight="700" {start}'),
        svg.text(4, 32, svg.shorten(trna.label, svg.LONGEST_LABEL), f'class="label" font-size="11" {start}'),
        '<g font-size="10">',
        *_grid(len(exons)),
        *_along(trna, lefts),
    ]
    for (at, base, variant), effects in saturated.effects.items():
        look = _LOOKS[min((each.effect for each in effects), key=EFFECTS.index)]
        edit = f"{trna.sequence[at]} becomes {base} at Sprinzl position {trna.sprinzl[at]}"
        said = f"{svg.shorten(variant, LONGEST_TEXT)}, {edit}: {'; '.join(map(spell_effect, effects))}"
        parts.append(f"<g>{svg.tooltip(said)}{_cell(lefts[at], _TOP + _BASES.index(base) * _CELL, look)}</g>")
    parts += [svg.text((_LEFT + right) / 2, _BOTTOM + 44, "Sprinzl position", 'font-size="12"'), "</g>"]
    label = f"The effect of each substitution in {trna.title}; the table of effects has the same"
    drawing = svg.document(max(right + 8, _LEAST_WIDTH), _BOTTOM + 52, label, parts)

    effects = [effect for each in saturated.effects.values() for effect in each]
    sites = dict.fromkeys(effect.sprinzl for effect in effects if effect.sprinzl)
    facts = trna_facts(trna, [site_facts(label, "D", trna) for label in sites])
    facts["kinds"] += dict.fromkeys(effect.effect for effect in effects)
    return DrawnMap(saturated, Markup(drawing), facts)


def draw_legend() -> str:
    parts, x = [], 4.0
    for look in (*_LOOKS.values(), _NO_EFFECT, _REFERENCE_BASE):
        parts += [_cell(x, 4, look), svg.text(x + _CELL + 5, 14, look.meaning, 'text-anchor="start"')]
        x += _CELL + 22 + 5.6 * len(look.meaning)
    return svg.document(_LEAST_WIDTH, 22, "Legend of the maps", ['<g font-size="11">', *parts, "</g>"])


def _grid(columns: int) -> list[str]:
    width, height = _CELL * columns, _CELL * len(_BASES)
    lines = [f"M{_LEFT + at * _CELL} {_TOP}v{height}" for at in range(columns)]
    lines += [f"M{_LEFT} {_TOP + at * _CELL}h{width}" for at in range(len(_BASES))]
    return [
        f'<rect x="{_LEFT}" y="{_TOP}" width="{width}" height="{height}" fill="{_UNCHANGED}"/>',
        f'<path d="{"".join(lines)}" stroke="#fff"/>',
        svg.text(4, _TOP - 5, "Reference", 'text-anchor="start" font-size="11"'),
        svg.text(4, _TOP + height / 2 + 4, "New base", 'text-anchor="start" font-size="11"'),
        *(svg.text(_LEFT - 9, _TOP + row * _CELL + 10, base) for row, base in enumerate(_BASES)),
    ]


def _along(trna: Trna, lefts: dict[int, int]) -> list[str]:
    """The sequence above the grid, a dot for each of its bases within, and Sprinzl numbers below."""
    parts, dots = [], []
    for at, left in lefts.items():
        base, label, middle = trna.sequence[at], trna.sprinzl[at], left + _CELL // 2
        called = (trna.scores[at] or 0) >= CALL_THRESHOLD
        style = f'font-weight="700" fill="{svg.CALLED}"' * called
        parts.append(svg.text(middle, _TOP - 5, "D" if called else base, style))
        if base in _BASES:
            dots.append(f"M{middle + 0.5} {_TOP + (_BASES.index(base) + 0.5) * _CELL}h.1")
        if label in ("1", "e11", *D_POSITIONS) or (label.isdigit() and int(label) % 5 == 0):
            turned = f'transform="rotate(-90 {middle + 4} {_BOTTOM + 4})" text-anchor="end" {style}'
            parts.append(svg.text(middle + 4, _BOTTOM + 4, label, turned.strip()))
    return [
        *parts,
        f'<path d="{"".join(dots)}" stroke="{svg.MUTED}" stroke-width="3" stroke-linecap="round"/>',
    ]


def _cell(x: float, y: float, look: _Look) -> str:
    box = (
        f'<rect x="{x:.0f}" y="{y:.0f}" width="{_CELL}" height="{_CELL}" fill="{look.paper}" stroke="#fff"/>'
    )
    return box + svg.text(x + _CELL // 2, y + 10, look.sign, f'fill="{look.ink}"')
