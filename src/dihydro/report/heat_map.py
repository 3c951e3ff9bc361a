"""tRNAs by the Sprinzl positions where D is made, as SVG."""

from collections.abc import Sequence

from dihydro.drawing import svg
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.numbered import Trna
from dihydro.trna.sprinzl import COLUMN, D_POSITIONS

_ROW, _CELL, _TOP = 20, 38, 24
_LETTER = 6  # a generous mean width of an id's letters
_LONGEST_ID = 30
_COLUMNS, _SHORTEST_PANEL, _LONGEST_PANEL = 2, 10, 20


def draw_heat_map(rows: Sequence[tuple[Trna, int]]) -> list[str]:
    """Panels of equal size, to be set side by side. Each row is a tRNA and its number of copies."""
    size = min(max(-(-len(rows) // _COLUMNS), _SHORTEST_PANEL), _LONGEST_PANEL)
    ids = _telling_ids([trna.place for trna, _ in rows])
    names = [
        f"{svg.shorten(name, _LONGEST_ID)}{f' ×{copies:,}' * (copies > 1)}"
        for name, (_, copies) in zip(ids, rows, strict=True)
    ]
    left = 72 + _LETTER * max(map(len, names), default=0) + 8
    panels = []
    for start in range(0, len(rows), size):
        own = range(start, min(start + size, len(rows)))
        parts = [
            svg.text(left + (column + 0.5) * _CELL, 15, label, 'font-weight="700"')
            for column, label in enumerate(D_POSITIONS)
        ]
        for number in own:
            trna = rows[number][0]
            isotype = "-".join(filter(None, [trna.amino_acid, trna.anticodon])) or "fragment"
            parts += [
                f'<g transform="translate(0 {_TOP + (number - start) * _ROW})" font-size="11">',
                f'<a href="#trna-{number + 1}" tabindex="-1" text-anchor="start">',
                svg.tooltip(svg.shorten(trna.place, 120)),
                svg.text(2, 13, isotype, 'font-weight="700" font-size="12"'),
                svg.text(68, 13, names[number], f'fill="{svg.MUTED}"'),
                "</a>",
                *(_cell(trna, label, left + column * _CELL) for column, label in enumerate(D_POSITIONS)),
                "</g>",
            ]
        label = f"Heat map of tRNAs {own.start + 1} to {own.stop}; the table of sites has the same scores"
        panels.append(svg.document(left + _CELL * len(D_POSITIONS), _TOP + _ROW * len(own), label, parts))
    return panels


def _telling_ids(ids: list[str]) -> list[str]:
    """Without the species or other long start that most of them share."""
    middle = sorted(ids)[len(ids) // 2] if ids else ""
    for end in reversed([at + 1 for at, mark in enumerate(middle[:60]) if mark in "_|"]):
        if (
            max(map(len, ids)) > _LONGEST_ID
            and sum(name.startswith(middle[:end]) for name in ids) > len(ids) / 2
        ):
            return [f"…{name[end:]}" if name.startswith(middle[:end]) else name for name in ids]
    return ids


def _cell(trna: Trna, label: str, x: float) -> str:
    """A uridine is a shaded box with its score. Anything else has no box."""
    middle = x + _CELL / 2
    if label not in trna.sprinzl:
        seen = COLUMN[trna.sprinzl[0]] < COLUMN[label] < COLUMN[trna.sprinzl[-1]]
        return svg.text(middle, 13, "–" if seen else "?", 'fill="#6f7886"')
    at = trna.sprinzl.index(label)
    score = trna.scores[at]
    if score is None:
        return svg.text(middle, 13, trna.sequence[at], 'fill="#6f7886"')
    called = score >= CALL_THRESHOLD
    outline = "" if called else f' stroke="{svg.OUTLINE}"'
    box = f'x="{x + 1:.0f}" y="1" width="{_CELL - 3}" height="{_ROW - 3}" rx="3"'
    return f'<rect {box} fill="{svg.shade(score)}"{outline}/>' + svg.text(
        middle, 13, svg.brief(score), f'fill="{svg.ink_on(score)}"' + ' font-weight="700"' * called
    )
