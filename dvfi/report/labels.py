"""Names beside the points of a scatter plot, clear of each other and, where there is room, of the points."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from dvfi.report.style import INK, MUTED, text_width

type Floats = NDArray[np.float64]

SIZE = 8
# In inches.
_HEIGHT, _GAP, _MARKER = 0.15, 0.07, 0.03
_RISES = np.array([0, 1, -1, 2, -2, 3, -3, 4, 5, 6]) * _HEIGHT
_STEPS = np.array([0, 0.2, 0.5]) + _GAP

_BACKING = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5}  # against the lines of the cuts
_COVERING_COST = 0.6  # hiding a point is as bad as moving this many inches away


def name_points(axes: Axes, names: Mapping[str, tuple[float, float]], points: Floats) -> None:
    """Write each name near its (x, y), in the order given. A name with no free place is left out.

    The axes' limits must be final. `points` are all that is drawn, shaped (points, 2).
    """
    to_inches = axes.transData + axes.figure.dpi_scale_trans.inverted()
    frame = np.array(axes.bbox.extents) / axes.figure.dpi
    dots = np.unique(to_inches.transform(points).round(2), axis=0)
    marks, taken = np.hstack([dots - _MARKER, dots + _MARKER]), np.empty((0, 4))
    step, rise, side = (grid.ravel() for grid in np.meshgrid(_STEPS, _RISES, [1, -1]))
    for name, point in names.items():
        (x, y), width = to_inches.transform(point), _width(name)
        left, bottom = x + side * step - (side < 0) * width, y + rise - _HEIGHT / 2
        boxes = np.column_stack([left, bottom, left + width, bottom + _HEIGHT])
        inside = (boxes[:, :2] >= frame[:2]).all(axis=1) & (boxes[:, 2:] <= frame[2:]).all(axis=1)
        free = inside & (_overlaps(boxes, taken) == 0)
        if not free.any():
            continue
        cost = np.hypot(step, rise) + _COVERING_COST * np.sqrt(_overlaps(boxes, marks))
        i = np.where(free, cost, np.inf).argmin()
        taken = np.vstack([taken, boxes[i] + [-_GAP / 2, 0, _GAP / 2, 0]])
        anchor = to_inches.inverted().transform((x + side[i] * step[i], y + rise[i]))
        align = "left" if side[i] > 0 else "right"
        axes.text(anchor[0], anchor[1], name, size=SIZE, color=INK, ha=align, va="center", bbox=_BACKING)
        if rise[i] or step[i] > _GAP:
            axes.plot(*np.column_stack([point, anchor]), color=MUTED, linewidth=0.5, zorder=1.5)


def _overlaps(boxes: Floats, others: Floats) -> NDArray[np.intp]:
    """How many of the others each box meets. A box is left, bottom, right, top."""
    meets = (boxes[:, None, :2] < others[:, 2:]) & (boxes[:, None, 2:] > others[:, :2])
    return meets.all(axis=2).sum(axis=1)


@lru_cache(maxsize=256)
def _width(name: str) -> float:
    return text_width(name, SIZE)
