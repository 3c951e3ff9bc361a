"""Scores along an RNA that is no tRNA, as SVG."""

import math

import numpy as np

from dihydro.drawing import svg
from dihydro.formats.read_summary import counted
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.tracks import Track

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 960, 88, 944, 44, 154
_DECADES = 6
_SPELLED_OUT = 90  # up to this length the bases are written under the axis
_STEMS = 428  # a longer RNA shows the highest score of each stretch
_PEAKS_NAMED = 5


def caption(track: Track) -> str:
    outside = f" outside the {counted(len(track.trnas), 'tRNA')} marked in blue" * bool(track.trnas)
    words = f"{counted(len(track.scores), 'uridine')}{outside}."
    if len(track.scores):
        best = track.scores.argmax()
        words += f" The highest score is {_spell(track.scores[best])}, at position {track.positions[best]:,}."
    return words + " Of close neighbours, only the highest is drawn." * (len(track.sequence) > _STEMS)


def draw_track(track: Track, *, logarithmic: bool) -> str:
    """A logarithmic scale suits scores that allow for how rare D is outside tRNA."""
    size = len(track.sequence)

    def x(position: float) -> float:
        return _LEFT + (position - 0.5) / size * (_RIGHT - _LEFT)

    def y(score: float) -> float:
        share = max(1 + math.log10(max(score, 1e-300)) / _DECADES, 0.015) if logarithmic else score
        return _BOTTOM - share * (_BOTTOM - _TOP)

    name = svg.shorten(track.id, 70)
    parts = [
        svg.text(4, 16, name, 'font-size="14" font-weight="700" text-anchor="start"'),
        svg.text(_RIGHT, 16, f"{size:,} nt", f'fill="{svg.MUTED}" text-anchor="end"'),
        f'<g font-size="11" fill="{svg.MUTED}">',
    ]
    levels = {1e-6: "1 in 10⁶", 1e-4: "1 in 10,000", 1e-2: "1 in 100"} if logarithmic else {0: "0", 1: "1"}
    for score, words in (levels | {CALL_THRESHOLD: f"{CALL_THRESHOLD}, called D"}).items():
        colour = svg.CALLED if score == CALL_THRESHOLD else svg.BACKBONE
        dashes = ' stroke-dasharray="5 4"' * (score == CALL_THRESHOLD)
        parts.append(f'<path d="M{_LEFT} {y(score):.1f}H{_RIGHT}" stroke="{colour}"{dashes}/>')
        parts.append(svg.text(_LEFT - 6, y(score) + 4, words, 'text-anchor="end"'))
    spelled = size <= _SPELLED_OUT
    for tick in _ticks(size):
        parts.append(f'<path d="M{x(tick):.0f} {_BOTTOM}v4" stroke="{svg.MUTED}"/>')
        parts.append(svg.text(min(x(tick), _WIDTH - 20), _BOTTOM + (32 if spelled else 18), f"{tick:,}"))
    if spelled:
        for at, base in enumerate(track.sequence, 1):
            parts.append(
                svg.text(x(at), _BOTTOM + 17, base, f'font-weight="700" fill="{svg.INK}"' * (base == "U"))
            )
    parts.append(f'</g><path d="M{_LEFT} {_BOTTOM}H{_RIGHT}" stroke="{svg.MUTED}"/>')
    for start, end, _ in track.trnas:
        parts.append(
            f'<rect x="{x(start - 0.5):.1f}" y="{_BOTTOM - 12}" width="{x(end) - x(start - 1):.1f}" '
            f'height="12" fill="{svg.PALE_BLUE}" stroke="{svg.BLUE}">'
            f"{svg.tooltip(f'tRNA, {start:,} to {end:,}')}</rect>"
        )

    best_first = np.argsort(-track.scores, kind="stable")
    shown = best_first[np.sort(np.unique(track.positions[best_first] * _STEMS // size, return_index=True)[1])]
    sites = list(zip(track.positions[shown].tolist(), track.scores[shown].tolist(), strict=True))
    stems = "".join(f"M{x(position):.0f} {_BOTTOM}V{y(score):.0f}" for position, score in sites)
    parts.append(f'<path d="{stems}" stroke="{svg.FAINT}"/><g fill="{svg.MUTED}">')
    radius = 3.5 if len(sites) < 100 else 2.2
    for position, score in reversed(sites):
        fill = f' fill="{svg.CALLED}"' * (score >= CALL_THRESHOLD)
        parts.append(
            f'<circle cx="{x(position):.0f}" cy="{y(score):.0f}" r="{radius}"{fill}>'
            f"{svg.tooltip(f'U{position}: {_spell(score)}')}</circle>"
        )
    parts.append('</g><g font-size="11" font-weight="700">')
    named: list[float] = []
    for position, score in sites:
        if len(named) < _PEAKS_NAMED and all(abs(x(position) - other) > 46 for other in named):
            named.append(x(position))
            words = f"{'D' if score >= CALL_THRESHOLD else 'U'}{position}"
            parts.append(svg.text(min(x(position), _WIDTH - 22), y(score) - 8, words))
    parts.append("</g>")
    return svg.document(_WIDTH, _BOTTOM + 38, f"Probability of D at each uridine of {name}", parts)


def _spell(score: float) -> str:
    return f"{score:.2g}" if score < 0.1 else svg.brief(score)


def _ticks(size: int) -> list[int]:
    """Position 1, and at most ten round numbers."""
    step = next(
        step for power in range(10) for digit in (1, 2, 5) if (step := digit * 10**power) * 10 >= size
    )
    return sorted({1, *range(step, size + 1, step)})
