"""What all figures share: size, type, colours, and saving as SVG and PNG."""

import base64
import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart. Lines also differ in their dashes.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, "#000000", "#888888", "#882255", "#332288")
GREY = "#999999"
_DASHES = (
    "-",
    (0, (4, 1.2)),
    (0, (1, 1)),
    (0, (5, 1, 1, 1)),
    (0, (2, 2)),
    (0, (8, 1.5)),
    (0, (4, 1, 1, 1, 1, 1)),
)
_MARKERS = "osD^vP<X>hp"

COLUMN, PAGE = 3.5, 7.2  # a journal's widths, in inches
_LONGEST_LABEL = 32
_STYLE = {
    "font.size": 8,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 300,
    "svg.hashsalt": "dihydro",  # the same ids, and so the same bytes, on every run
    "text.parse_math": False,  # a $ in a user's name stays a $
}


@dataclass(frozen=True)
class Picture:
    """A finished figure. `name` is its files' stem."""

    name: str
    caption: str
    svg: bytes
    png: bytes
    wide: bool

    @property
    def data_url(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()

    def files(self) -> dict[str, bytes]:
        return dict(zip(figure_files(self.name), (self.svg, self.png), strict=True))


def figure_files(*stems: str) -> list[str]:
    return [f"{stem}.{extension}" for stem in stems for extension in ("svg", "png")]


def picture(name: str, caption: str, draw: Callable[..., Figure], *arguments: Any) -> Picture:
    """Run `draw` in our style, whatever the user's own Matplotlib settings, and leave those as they were."""
    svg, png = io.BytesIO(), io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = draw(*arguments)
        figure.savefig(png, format="png")
        figure.set_layout_engine("none")  # laying out again would double the time
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return Picture(name, caption, svg.getvalue(), png.getvalue(), figure.get_figwidth() > COLUMN)


def canvas(width: float = COLUMN, height: float = 3.0) -> tuple[Figure, Axes]:
    figure = Figure((width, height))
    return figure, figure.subplots()


def line_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": _DASHES[index % len(_DASHES)]}


def marker_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def label(text: str) -> str:
    """A user's name for something, cut to fit. A legend would drop one that starts with an underscore."""
    text = "".join(letter if letter.isprintable() else " " for letter in text).lstrip("_")
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
