"""The paper's three questions, answered across datasets."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import NullLocator, PercentFormatter

from dvfi.analysis.conformal import exceeds
from dvfi.analysis.findings import MEASURES
from dvfi.analysis.importance_lost import ALL_KINDS
from dvfi.analysis.retraining import PUBLISHED
from dvfi.analysis.thresholds import Thresholds
from dvfi.report.page import MINUS, MISSING
from dvfi.report.scatter import TITLES
from dvfi.report.style import BLUE, INK, LINE, MARKERS, MUTED, ORANGE, PALETTE, SHADE, VERMILION, new_figure, png, tidy
from dvfi.report.thresholds_text import ladder_name
from dvfi.selection.rule import PAPER, Cut
from dvfi.text import one_line
from dvfi.valuation.metrics import METRICS

_WIDTH = 11
_MOST_NAMES = 70
_DIVERGING = LinearSegmentedColormap.from_list("correlation", [VERMILION, "white", BLUE]).with_extremes(bad=SHADE)


def prediction_figure(fit: Thresholds) -> bytes:
    """How well each metric predicts importance, and how far the measures agree."""
    metrics = fit.correlations["metric"].unique()
    by_metric = fit.correlations.pivot(index="metric", columns="measure", values="correlation").loc[metrics]
    half = fit.agreement.pivot(index="measure", columns="other", values="correlation")
    height = 1.0 + 0.3 * max(len(metrics), len(MEASURES))
    figure = new_figure(_WIDTH, height)
    margins = {"left": 0.18, "right": 0.99, "top": 1 - 0.75 / height, "bottom": 0.1 / height, "wspace": 0.28}
    left, right = figure.subplots(1, 2, gridspec_kw=margins)
    _heatmap(left, by_metric.rename(index=lambda metric: METRICS[metric].label), "Each metric with each measure")
    _heatmap(right, half.combine_first(half.T).reindex(MEASURES).rename(index=TITLES), "The measures together")
    right.set_ylim(left.get_ylim())
    return png(figure)


def loss_figure(fit: Thresholds) -> bytes:
    """What retraining loses, against the share of the columns dropped."""
    figure = new_figure(_WIDTH, 4.5)
    margins = {"left": 0.07, "right": 0.985, "top": 0.92, "bottom": 0.21, "wspace": 0.2}
    panels = figure.subplots(1, 2, gridspec_kw=margins)
    curves = fit.curves.assign(harmed=exceeds(fit.curves["f1_weighted_loss"], fit.tolerance))
    columns = ["f1_weighted_loss", "harmed"]
    for place, (ladder, cut) in enumerate(zip(fit.rules["ladder"], fit.rules["cut"], strict=True)):
        rungs = curves[curves["ladder"] == ladder].groupby("cut", sort=False, dropna=False)
        means = rungs[["share_dropped", *columns]].mean()
        colour, marker = PALETTE[place % len(PALETTE)], MARKERS[place % len(MARKERS)]
        colour, marker, size, line = (INK, "*", 12, "") if ladder == PUBLISHED else (colour, marker, 4.5, "-")
        chosen = means[means.index == cut]
        for axes, column in zip(panels, columns, strict=True):
            label = one_line(ladder_name(ladder), 30)
            axes.plot(means["share_dropped"], means[column], marker + line, c=colour, ms=size, lw=1.3, label=label)
            axes.plot(chosen["share_dropped"], chosen[column], "o", ms=13, mfc="none", mec=colour, mew=1.3)
    titles = ("Mean loss, in points of weighted F1", "Datasets that lose more than the tolerance")
    for axes, title, limit, name in zip(panels, titles, (fit.tolerance, fit.risk), ("tolerance", "risk"), strict=True):
        tidy(axes)
        axes.set_title(title, loc="left", fontsize=10.5, color=INK)
        axes.set_xlabel("Columns dropped, on average", fontsize=9, color=MUTED)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.axhline(limit, color=MUTED, lw=0.8, ls="--")
        axes.text(1, limit, name, transform=axes.get_yaxis_transform(), ha="right", va="bottom", size=8.5, color=MUTED)
    # One rule can lose a hundred times what another does.
    panels[0].set_yscale("symlog", linthresh=1, linscale=1.5)
    panels[0].autoscale_view()
    low, high = panels[0].get_ylim()
    ticks = [tick for tick in (-5, -1, -0.5, 0, 0.5, 1, 2, 5, 10, 20, 50, 100) if low <= tick <= high]
    panels[0].set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    panels[0].yaxis.set_minor_locator(NullLocator())
    panels[1].yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="lower center", ncols=6, frameon=False, fontsize=8.5)
    return png(figure)


def own_figure(fit: Thresholds) -> bytes:
    """Each dataset's own threshold: by retraining for each ladder, and by SHAP for the paper's two metrics."""
    ladders = fit.rules[fit.rules["ladder"] != PUBLISHED].set_index("ladder")["cut"]
    names = pd.Index(fit.datasets["dataset"])
    height = 1.45 + 0.16 * np.clip(len(names), 5, _MOST_NAMES)
    figure = new_figure(_WIDTH, height)
    margins = {"left": 0.15, "right": 0.985, "top": 1 - 0.6 / height, "bottom": 0.75 / height, "wspace": 0.14}
    panels = figure.subplots(1, len(ladders) + len(PAPER.cuts), gridspec_kw=margins)
    for axes, (ladder, cut) in zip(panels, ladders.items(), strict=False):
        _ladder_panel(axes, fit, str(ladder), cut, names)
    for axes, published in zip(panels[len(ladders) :], PAPER.cuts, strict=True):
        _importance_panel(axes, fit, published, names)
    for axes in panels:
        tidy(axes)
        axes.set(ylim=(len(names) - 0.4, -0.6), yticks=[])
        axes.tick_params(axis="x", labelrotation=90, labelsize=7.5)
    if len(names) <= _MOST_NAMES:
        panels[0].set_yticks(range(len(names)), [one_line(name, 24) for name in names], fontsize=7.5)
    return png(figure)


def _heatmap(axes: Axes, table: pd.DataFrame, title: str) -> None:
    values = table.reindex(columns=MEASURES).to_numpy(dtype=float)
    axes.imshow(values, cmap=_DIVERGING, vmin=-1, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        text = MISSING if np.isnan(value) else f"{round(value, 2) + 0:.2f}".replace("-", MINUS)
        axes.text(column, row, text, ha="center", va="center", size=8.5, color="white" if abs(value) > 0.7 else INK)
    axes.set_xticks(range(len(MEASURES)), [TITLES[measure] for measure in MEASURES])
    axes.set_yticks(range(len(table)), table.index)
    axes.tick_params(length=0, labelsize=8, labelcolor=INK, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.set_title(f"{title}: mean rank correlation", loc="left", fontsize=10.5, color=INK, pad=10)


def _ladder_panel(axes: Axes, fit: Thresholds, ladder: str, cut: float, names: pd.Index) -> None:
    rungs = pd.Index([np.nan, *fit.curves.loc[fit.curves["ladder"] == ladder, "cut"].unique()])
    own = fit.held_out[fit.held_out["ladder"] == ladder]
    places, chosen = rungs.get_indexer(own["own_cut"]), rungs.get_indexer([cut])[0]
    _dots(axes, places, names.get_indexer(own["dataset"]), places < chosen, start=0)
    axes.axvline(chosen, color=INK, lw=1, zorder=2)
    axes.set_xticks(range(len(rungs)), ["none", *(f"{rung:g}" for rung in rungs[1:])])
    axes.set_xlim(-0.5, len(rungs) - 0.5)
    axes.set_title(one_line(ladder_name(ladder), 24).replace(", ", ",\n"), fontsize=9, color=INK)


def _importance_panel(axes: Axes, fit: Thresholds, published: Cut, names: pd.Index) -> None:
    """A logarithmic axis that runs from mild to bold, as the ladders do, with a place before it for no cut."""
    which = f"metric == '{published.metric}' and form == 'absolute' and measure == 'shap'"
    own, fitted = fit.own_cuts.query(which), fit.cuts[fit.cuts["kind"] == ALL_KINDS].query(which)["cut"].max()
    with np.errstate(divide="ignore"):
        boldness = np.minimum(-np.log10([*own["own_cut"], fitted, published.value]), 4)
    powers = np.arange(np.floor(np.nanmin(boldness)), np.ceil(np.nanmax(boldness)) + 1)
    none = powers[0] - max(0.25, len(powers) / 6)
    boldness = np.nan_to_num(boldness, nan=none)
    places, (chosen, paper) = boldness[:-2], boldness[-2:]
    _dots(axes, places, names.get_indexer(own["dataset"]), places < chosen, start=none)
    axes.axvline(chosen, color=INK, lw=1, zorder=2)
    axes.axvline(paper, color=ORANGE, lw=1.2, ls="--", zorder=2)
    axes.set_xticks([none, *powers], ["none", *(f"{10**-power:g}" for power in powers)])
    axes.set_title(f"{METRICS[published.metric].label},\nby SHAP lost", fontsize=9, color=INK)


def _dots(axes: Axes, places: np.ndarray, rows: np.ndarray, fails: np.ndarray, start: float) -> None:
    axes.hlines(rows, start, places, color=LINE, lw=0.7, zorder=1)
    axes.plot(places[~fails], rows[~fails], "o", color=BLUE, ms=4, zorder=3)
    axes.plot(places[fails], rows[fails], "X", color=VERMILION, ms=5.5, zorder=3)
