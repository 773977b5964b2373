"""The paper's Figures 2 and 3: a valuation metric against the six measures of importance."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from dvfi.analysis.findings import MEASURES, REFERENCE_RF, REFERENCE_XGB, Findings
from dvfi.analysis.relation import shares
from dvfi.report import style
from dvfi.report.labels import Floats, name_points
from dvfi.report.page import MINUS
from dvfi.selection.rule import PAPER
from dvfi.text import one_line

TITLES = {measure: measure.capitalize() for measure in MEASURES} | {"shap": "SHAP"}
VARIABILITY, COV = "figures/variability.png", "figures/cov.png"

_CUTS = {cut.metric: cut.value for cut in PAPER.cuts}
_OTHER_COV_CUTS = (11.85, 31.3)
_LARGEST_COV = 1000
_MODELS = ("xgb", "rf", "lr", "mlp", "nb", REFERENCE_XGB, REFERENCE_RF)  # in the order of the palette
_SOLID, _HOLLOW = {"markeredgewidth": 0, "zorder": 2.1}, {"markeredgewidth": 1.1, "fillstyle": "none", "zorder": 2}
_NAMED, _NAMED_BEYOND_CUT, _WORTH_NAMING = 3, 2, 0.01


@dataclass(frozen=True, eq=False)
class _Scale:
    """A horizontal axis, in its own units."""

    title: str
    label: str
    x: Floats
    limits: tuple[float, float]
    ticks: dict[float, str]
    cut: float
    other_cuts: tuple[float, ...] = ()


def points(findings: Findings) -> pd.DataFrame:
    """What the figures draw of a run: a row for each feature and each `source` model, with the shares that it gave."""
    features = findings.features
    table = shares(features).reset_index(drop=True)
    place = features[["feature", "variability", "cov"]].reset_index(drop=True)
    sources = pd.Series({measure: features[f"{measure}_source"].iloc[0] for measure in MEASURES})
    parts = [place.join(table[own.index]).assign(source=source) for source, own in sources.groupby(sources, sort=False)]
    return pd.concat(parts, ignore_index=True)


def figure_files(drawn: pd.DataFrame, subject: str) -> dict[str, bytes]:
    return {name: style.png(figure) for name, figure in figures(drawn, subject).items()}


def figures(drawn: pd.DataFrame, subject: str) -> dict[str, Figure]:
    """Both figures of some `points`, by file name."""
    return {
        VARIABILITY: _figure(drawn, _variability_scale(drawn["variability"].to_numpy(float)), subject),
        COV: _figure(drawn, _cov_scale(drawn["cov"].to_numpy(float)), subject),
    }


def _variability_scale(values: Floats) -> _Scale:
    """Most features are close to 0, and a square root spreads them out."""
    cut = _CUTS["variability"]
    return _Scale(
        title="Variability",
        label=f"Distinct values per row, on a square-root scale. Shaded: the published rule drops {cut:g} and above.",
        x=np.sqrt(values),
        limits=(-0.02, 1.03),
        ticks={tick**0.5: f"{tick:g}" for tick in (0, 0.01, 0.1, cut, 1)},
        cut=cut**0.5,
    )


def _cov_scale(values: Floats) -> _Scale:
    """Linear near 0 and logarithmic further out, either way. Infinity has a place of its own, at the right."""

    def squeeze(cov: ArrayLike) -> Any:
        return np.arcsinh(2 * np.clip(cov, -_LARGEST_COV, _LARGEST_COV))

    cut, infinite = _CUTS["cov"], np.isposinf(values)
    finite = squeeze(values[~infinite & ~np.isnan(values)])
    low, high = finite.min(initial=0), finite.max(initial=squeeze(50))
    margin = 0.03 * (high - low)
    names = {tick: f"{tick:g}".replace("-", MINUS) for tick in (-100, -10, -1, 0, 1, 5, cut, 100)}
    names |= {-_LARGEST_COV: f"≤{MINUS}{_LARGEST_COV}", _LARGEST_COV: f"≥{_LARGEST_COV}"}
    ticks = {squeeze(tick): name for tick, name in names.items() if low - margin <= squeeze(tick) <= high + margin}
    if infinite.any():
        high += 3.5 * margin
        ticks[high] = "\N{INFINITY}"
    others = " and ".join(f"{other:g}" for other in _OTHER_COV_CUTS)
    return _Scale(
        title="Coefficient of variation",
        label=f"Standard deviation over mean, on a log-like scale. Shaded: the published rule drops {cut:g} and above. "
        f"Dotted: {others}.",
        x=np.where(infinite, high, squeeze(values)),
        limits=(low - margin, high + margin),
        ticks=ticks,
        cut=squeeze(cut),
        other_cuts=tuple(squeeze(_OTHER_COV_CUTS)),
    )


def _figure(drawn: pd.DataFrame, scale: _Scale, subject: str) -> Figure:
    figure, marks = style.new_figure(10.5, 8.2), _marks(drawn["source"].unique())
    margins = {"left": 0.075, "right": 0.985, "top": 0.875, "bottom": 0.07, "wspace": 0.13, "hspace": 0.33}
    for axes, measure in zip(figure.subplots(3, 2, gridspec_kw=margins).flat, MEASURES, strict=True):
        panel = drawn[["feature", "source"]].assign(x=scale.x, y=100 * drawn[measure]).dropna()
        _frame(axes, scale, TITLES[measure], panel["y"].to_numpy().max(initial=0))
        _scatter(axes, panel, scale, marks, size=np.interp(len(drawn), [300, 4000], [5, 3]))
    heading = f"{scale.title} against importance: {one_line(subject, 45)}"
    figure.text(0.075, 0.965, heading, size=13, color=style.INK)
    figure.text(0.53, 0.015, scale.label, size=9, color=style.MUTED, ha="center")
    figure.text(0.012, 0.47, "Share of the model's importance", size=9, color=style.MUTED, va="center", rotation=90)
    figure.legend(
        [Line2D([], [], markersize=6, **mark) for mark in marks.values()],
        # A legend leaves out a label that starts with an underscore.
        [f" {one_line(source, 30)}" for source in marks],
        loc="upper left",
        bbox_to_anchor=(0.064, 0.958),
        ncols=len(style.PALETTE),
        frameon=False,
        fontsize=9.5,
        labelcolor=style.INK,
        handletextpad=0,
        columnspacing=1.2,
    )
    return figure


def _frame(axes: Axes, scale: _Scale, title: str, largest: float) -> None:
    style.tidy(axes)
    top = 1.1 * largest or 100
    # Given no height, a title would be placed by measuring every tick.
    axes.set_title(title, loc="left", y=1, pad=4, size=10.5, weight="bold", color=style.INK)
    axes.set(xlim=scale.limits, ylim=(-0.04 * top, top))
    axes.set_xticks(list(scale.ticks), list(scale.ticks.values()))
    heights = [tick for tick in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, top) if 0 <= tick <= top]
    axes.set_yticks(heights, [f"{height:g}%" for height in heights])
    axes.axvspan(scale.cut, scale.limits[1], color=style.SHADE, linewidth=0, zorder=0)
    axes.axvline(scale.cut, color=style.MUTED, linewidth=0.9, linestyle="--", zorder=1)
    for cut in scale.other_cuts:
        axes.axvline(cut, color=style.MUTED, linewidth=0.7, linestyle=":", zorder=1)


def _scatter(axes: Axes, panel: pd.DataFrame, scale: _Scale, marks: dict[str, dict[str, Any]], size: float) -> None:
    if panel.empty:
        axes.text(0.03, 0.5, "No feature has any importance.", transform=axes.transAxes, size=9, color=style.MUTED)
        return
    for source, own in panel.groupby("source", sort=False):
        axes.plot(own["x"].to_numpy(), own["y"].to_numpy(), markersize=size, alpha=0.8, **marks[str(source)])
    # The most important features, and the most important of those that the published rule would drop.
    peaks = panel.sort_values("y", ascending=False, kind="stable").drop_duplicates("feature")
    beyond = peaks[(peaks["x"] >= scale.cut) & (peaks["y"] >= 100 * _WORTH_NAMING)]
    notable = pd.concat([peaks[peaks["y"] > 0].head(_NAMED), beyond.head(_NAMED_BEYOND_CUT)])
    names = {one_line(name, 34): (x, y) for name, _, x, y in notable[::-1].itertuples(index=False)}
    name_points(axes, dict(reversed(names.items())), panel[["x", "y"]].to_numpy())


def _marks(sources: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A colour and a shape a model, the same in every figure. Reference models are hollow."""
    present = list(sources)
    places = {model: place for place, model in enumerate(_MODELS) if model in present}
    spare = cycle([place for place in range(len(_MODELS)) if place not in places.values()] or range(len(_MODELS)))
    places |= {source: next(spare) for source in present if source not in places}
    return {
        source: {"color": style.PALETTE[place], "marker": style.MARKERS[place], "linestyle": "none"}
        | (_HOLLOW if source in (REFERENCE_XGB, REFERENCE_RF) else _SOLID)
        for source, place in sorted(places.items(), key=lambda item: item[1])
    }
