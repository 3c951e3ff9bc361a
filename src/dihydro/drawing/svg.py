"""What the drawings of scores share: colours, text and the key.

They are styled by attributes alone, so each looks the same in a page, a notebook and a drawing program.
"""

import html
import re
from functools import cache

import numpy as np

from dihydro.models.calls import CALL_THRESHOLD
from dihydro.trna.sprinzl import INTRON

INK, MUTED, FAINT, BACKBONE = "#1c2430", "#566070", "#aab2be", "#e6eaf0"
BLUE, PALE_BLUE, CALLED, OUTLINE = "#0063a0", "#bfdff5", "#8a2606", "#c9a35b"

# One hue that darkens steadily, so that it reads with any kind of colour vision and in grey.
_RAMP = np.array([(255, 247, 222), (253, 212, 138), (246, 150, 62), (200, 74, 14), (138, 38, 6)])
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

LONGEST_LABEL = 64  # letters of a gene's name that fit under a drawing's heading
LEAST_SHOWN = 0.005  # a lower score rounds to 0
SCALE_WIDTH, SCALE_HEIGHT = 330, 40


def shade(score: float) -> str:
    return _shade(round(score * 100))


@cache
def _shade(percent: int) -> str:
    stops = np.linspace(0, 100, len(_RAMP))
    return "#" + bytes(round(np.interp(percent, stops, channel)) for channel in _RAMP.T).hex()


def ink_on(score: float) -> str:
    """A colour for text that stands out on the score's shade."""
    return "#fff" if score >= 0.74 else "#000"


def brief(score: float) -> str:
    """Spell a score with two decimals, but never as 0 or 1, and never rounded up to a call."""
    if not LEAST_SHOWN <= score < 1 - LEAST_SHOWN:
        return "<0.01" if score < CALL_THRESHOLD else ">0.99"
    return f"{min(score, CALL_THRESHOLD - 0.01) if score < CALL_THRESHOLD else score:.2f}"


def call_name(label: str) -> str:
    """A D at this Sprinzl position: `D20a`, but `D e2` in the variable arm."""
    return "D in the intron" if label == INTRON else f"D{label}".replace("De", "D e")


def shorten(text: str, length: int) -> str:
    """Cut a user's text in the middle if it is too long, and replace the characters that cannot be shown."""
    if len(text) > length:
        text = f"{text[: (length - 1) // 2]}…{text[-(length // 2) :]}"
    return _NOT_TEXT.sub("\ufffd", text)


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes and " "}{attributes}>{html.escape(words)}</text>'


def moved(x: float, y: float) -> str:
    """Opens a group whose origin is this point."""
    return f'<g transform="translate({x:.0f} {y:.0f})">'


def tooltip(words: str) -> str:
    return f"<title>{html.escape(words)}</title>"


def document(width: float, height: float, label: str, parts: list[str]) -> str:
    """An SVG image. `label` is what a screen reader says."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" role="img" aria-label="{html.escape(label)}" '
        f'font-family="Helvetica,Arial,sans-serif" font-size="12" text-anchor="middle" fill="{INK}">'
        f'<rect width="{width:.0f}" height="{height:.0f}" fill="#fff"/>{"".join(parts)}</svg>'
    )


def scale(title: str = "Probability of D", middle: str = f"called from {CALL_THRESHOLD}") -> str:
    """The scale of shades, in a box of `SCALE_WIDTH` by `SCALE_HEIGHT`."""
    left, width = 122, 200
    steps = "".join(
        f'<rect x="{left + 10 * i}" y="4" width="10.5" height="14" fill="{shade((i + 0.5) / 20)}"/>'
        for i in range(20)
    )
    ticks = [(0, "0"), (CALL_THRESHOLD, middle), (1, "1")]
    return (
        f'{steps}<path d="M{left + width * CALL_THRESHOLD:.0f} 1v21" stroke="{INK}" stroke-width="1.5"/>'
        f'<g fill="{MUTED}">'
        + text(left - 8, 15, title, 'text-anchor="end"')
        + "".join(text(left + width * score, 34, words) for score, words in ticks)
        + "</g>"
    )
