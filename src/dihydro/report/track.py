"""Scores along an RNA that is no tRNA, as SVG."""

import math
from typing import NamedTuple

import numpy as np

from dihydro.drawing import svg
from dihydro.formats.read_summary import counted
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.numbered import Trna
from dihydro.prediction.tracks import Track

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 960, 108, 936, 44, 154
_LANE = 22  # the height of a strand's row of genes
_LETTER = 6.2  # a generous mean width, at the size of the small text
_DECADES = 6
_SPELLED_OUT = 90  # up to this length the bases are written under the axis
_STEMS = 414  # one for every two pixels: a longer RNA shows the highest score of each stretch
_PEAKS_NAMED = 5
_STRANDS = {"+": "+ strand", "-": "− strand"}
_END = 'text-anchor="end"'


class _Axes(NamedTuple):
    size: int
    logarithmic: bool

    def x(self, position: float) -> float:
        return _LEFT + (position - 0.5) / self.size * (_RIGHT - _LEFT)

    def y(self, score: float) -> float:
        share = max(1 + math.log10(max(score, 1e-300)) / _DECADES, 0.015) if self.logarithmic else score
        return _BOTTOM - share * (_BOTTOM - _TOP)


def caption(track: Track) -> str:
    """It goes into the saved figure too."""
    words = f"The record has {counted(len(track.scores), 'uridine')}"
    words += " on its + strand that no tRNA holds." if track.trnas else ", and no tRNA was recognised in it."
    if len(track.scores):
        best = track.scores.argmax()
        words += f" The highest score is {_spell(track.scores[best])}, at position {track.positions[best]:,}."
    if len(track.sequence) > _STEMS:
        words += " Of close neighbours, only the highest is drawn."
    if track.trnas:
        words += " Blue boxes are tRNA genes, whose own uridines are not drawn here."
    if any(trna.pseudogene for trna in track.trnas):
        words += " Empty boxes are pseudogenes."
    if any(trna.strand == "-" for trna in track.trnas):
        words += " Dots above a gene on the − strand are uridines of the opposite strand."
    return words


def draw_track(track: Track, *, logarithmic: bool) -> str:
    """A logarithmic scale suits scores that allow for how rare D is outside tRNA."""
    size, name = len(track.sequence), svg.shorten(track.id, 70)
    axes = _Axes(size, logarithmic)
    numbers_at = _BOTTOM + (32 if size <= _SPELLED_OUT else 18)
    title_at = numbers_at + 18
    lanes_at = title_at + 8
    strands = [strand for strand in _STRANDS if any(trna.strand == strand for trna in track.trnas)]
    scored = f"Probability of D{', + strand' * ('-' in strands)}"
    parts = [
        svg.text(4, 16, name, 'font-size="14" font-weight="700" text-anchor="start"'),
        svg.text(_RIGHT, 16, f"{size:,} nt", f'fill="{svg.MUTED}" {_END}'),
        svg.text((_LEFT + _RIGHT) / 2, title_at, "Position in the record (nt)"),
        svg.text(-(_TOP + _BOTTOM) / 2, 14, scored, 'transform="rotate(-90)"'),
        f'<g font-size="11" fill="{svg.MUTED}">',
        *_levels(axes),
        *_positions(axes, track.sequence, numbers_at),
    ]
    for lane, strand in enumerate(strands):
        parts += _lane(axes, strand, track.trnas, lanes_at + lane * _LANE)
    parts += ["</g>", *_scores(axes, track)]
    height = lanes_at + _LANE * len(strands)
    return svg.document(_WIDTH, height, f"Probability of D at each uridine of {name}", parts)


def _levels(axes: _Axes) -> list[str]:
    rare = {1e-6: "1 in 10⁶", 1e-4: "1 in 10,000", 1e-2: "1 in 100"}
    levels = (rare if axes.logarithmic else {0: "0", 1: "1"}) | {
        CALL_THRESHOLD: f"{CALL_THRESHOLD}, called D"
    }
    parts = []
    for score, words in levels.items():
        style = f'"{svg.CALLED}" stroke-dasharray="5 4"' if score == CALL_THRESHOLD else f'"{svg.BACKBONE}"'
        parts.append(f'<path d="M{_LEFT} {axes.y(score):.1f}H{_RIGHT}" stroke={style}/>')
        parts.append(svg.text(_LEFT - 6, axes.y(score) + 4, words, _END))
    return parts


def _positions(axes: _Axes, sequence: str, numbers_at: float) -> list[str]:
    ticks = _ticks(axes.size)
    marks = "".join(f"M{axes.x(tick):.0f} {_BOTTOM}v4" for tick in ticks)
    parts = [f'<path d="M{_LEFT} {_BOTTOM}H{_RIGHT}{marks}" stroke="{svg.MUTED}"/>']
    parts += [svg.text(axes.x(tick), numbers_at, f"{tick:,}") for tick in ticks]
    if axes.size <= _SPELLED_OUT:
        bold = f'font-weight="700" fill="{svg.INK}"'
        parts += [
            svg.text(axes.x(at), _BOTTOM + 17, base, bold * (base == "U"))
            for at, base in enumerate(sequence, 1)
        ]
    return parts


def _lane(axes: _Axes, strand: str, trnas: list[Trna], top: float) -> list[str]:
    """The genes of one strand, clear of the scores. A gene across the origin is two boxes."""
    parts = [
        svg.text(_LEFT - 6, top + 12, f"tRNAs, {_STRANDS[strand]}", _END),
        f'<path d="M{_LEFT} {top + 8}H{_RIGHT}" stroke="{svg.BACKBONE}"/>',
    ]
    for trna in trnas:
        if trna.strand != strand:
            continue
        pieces = (
            [(trna.start, trna.end)] if trna.start <= trna.end else [(trna.start, axes.size), (1, trna.end)]
        )
        fill = "#fff" if trna.pseudogene else svg.PALE_BLUE
        said = f"{svg.shorten(trna.label, svg.LONGEST_LABEL)}: {trna.title}, {trna.start:,} to {trna.end:,}"
        for start, end in pieces:
            left, width = axes.x(start - 0.5), axes.x(end) - axes.x(start - 1)
            parts.append(
                f'<rect x="{left:.1f}" y="{top}" width="{width:.1f}" height="16" fill="{fill}" '
                f'stroke="{svg.BLUE}">{svg.tooltip(said)}</rect>'
            )
            wordings = [trna.title, trna.title.removeprefix("tRNA-")]
            if words := next((words for words in wordings if _LETTER * len(words) + 6 < width), None):
                parts.append(svg.text(left + width / 2, top + 12, words, f'fill="{svg.INK}"'))
    return parts


def _scores(axes: _Axes, track: Track) -> list[str]:
    best_first = np.argsort(-track.scores, kind="stable")
    stretches = track.positions[best_first] * _STEMS // axes.size
    shown = best_first[np.sort(np.unique(stretches, return_index=True)[1])]
    sites = list(zip(track.positions[shown].tolist(), track.scores[shown].tolist(), strict=True))
    stems = "".join(f"M{axes.x(position):.0f} {_BOTTOM}V{axes.y(score):.0f}" for position, score in sites)
    parts = [f'<path d="{stems}" stroke="{svg.FAINT}"/><g fill="{svg.MUTED}">']
    radius = 3.5 if len(sites) < 100 else 2.2
    for position, score in reversed(sites):
        fill = f' fill="{svg.CALLED}"' * (score >= CALL_THRESHOLD)
        parts.append(
            f'<circle cx="{axes.x(position):.0f}" cy="{axes.y(score):.0f}" r="{radius}"{fill}>'
            f"{svg.tooltip(f'U{position}: {_spell(score)}')}</circle>"
        )
    parts.append('</g><g font-size="11" font-weight="700">')
    named: list[float] = []
    for position, score in sites:
        x, words = axes.x(position), f"{'D' if score >= CALL_THRESHOLD else 'U'}{position}"
        if len(named) < _PEAKS_NAMED and all(abs(x - other) > 8 * len(words) + 8 for other in named):
            named.append(x)
            parts.append(svg.text(x, axes.y(score) - 8, words))
    return [*parts, "</g>"]


def _spell(score: float) -> str:
    return f"{score:.2g}" if score < 0.1 else svg.brief(score)


def _ticks(size: int) -> list[int]:
    """Position 1, and at most ten round numbers."""
    step = next(
        step for power in range(10) for digit in (1, 2, 5) if (step := digit * 10**power) * 10 >= size
    )
    return sorted({1, *range(step, size + 1, step)})
