"""The look of every figure. Figures are made without pyplot, so they leave the caller's own figures alone."""

import io
import warnings
from functools import cache

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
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
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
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
    return Figure(figsize=(width, height), dpi=DPI, facecolor="white", layout="none")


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
        if not text.get_text().isascii():
            text.set_fontfamily(_fonts())
    canvas = FigureCanvasAgg(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba())).convert("RGB")
    file = io.BytesIO()
    image.save(file, "png", compress_level=3)
    return file.getvalue()


@cache
def _fonts() -> list[str]:
    installed = set(get_font_names())
    return ["DejaVu Sans", *[name for name in _CJK_FONTS if name in installed][:1]]
