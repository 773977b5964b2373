"""The look of every figure. Figures are made without pyplot, so they leave the caller's own figures alone."""

import io
import warnings
from functools import cache

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, get_font_names
from matplotlib.text import Text
from PIL import Image

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart. Shapes repeat the message.
PALETTE = BLUE, ORANGE, GREEN, PURPLE, VERMILION, SKY, BLACK = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#D55E00",
    "#56B4E9",
    "#000000",
)
MARKERS = ("o", "s", "^", "D", "v", "o", "s")
INK, MUTED, LINE, SHADE = "#1c2430", "#5b6675", "#c9cfd8", "#f1f3f6"
DPI = 130

_CJK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "WenQuanYi Zen Hei",
    "Arial Unicode MS",
)


def new_figure(width: float, height: float) -> Figure:
    """An empty figure, in inches. It has no layout engine, which would draw it twice: give `subplots` the margins."""
    figure = Figure(figsize=(width, height), dpi=DPI, facecolor="white")
    figure.set_layout_engine("none")
    return figure


def tidy(axes: Axes) -> None:
    """Two quiet spines and small ticks."""
    axes.set_facecolor("white")
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(LINE)
    axes.tick_params(color=LINE, labelcolor=MUTED, labelsize=8.5, length=3)


def png(figure: Figure) -> bytes:
    """The figure, with every text drawn as it is written: `$x^2$` is not mathematics.

    That goes for ticks too, so a logarithmic axis needs a plain formatter, such as `"{x:g}"`.
    """
    for text in figure.findobj(Text):
        text.set_parse_math(False)
        text.set_usetex(False)
        text.set_fontfamily(_fonts(text.get_text()))
    canvas = FigureCanvasAgg(figure)
    with _missing_glyphs_allowed():
        canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba())).convert("RGB")
    file = io.BytesIO()
    image.save(file, "png", compress_level=3)
    return file.getvalue()


def text_width(text: str, size: float) -> float:
    """How wide `png` draws a line of text, in inches."""
    font = FontProperties(family=_fonts(text), size=size)
    with _missing_glyphs_allowed():
        return RendererAgg(1, 1, DPI).get_text_width_height_descent(text, font, ismath=False)[0] / DPI


def _fonts(text: str) -> list[str]:
    return ["DejaVu Sans"] if text.isascii() else ["DejaVu Sans", *_installed_cjk_fonts()[:1]]


@cache
def _installed_cjk_fonts() -> list[str]:
    installed = set(get_font_names())
    return [name for name in _CJK_FONTS if name in installed]


def _missing_glyphs_allowed() -> warnings.catch_warnings:
    """A character that no font has is drawn as a box, and the page beside the figure spells the name out."""
    return warnings.catch_warnings(action="ignore", category=UserWarning)
