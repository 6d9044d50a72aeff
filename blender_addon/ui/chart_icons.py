"""A plant's charts as icons, the only pictures that a panel can show."""

from typing import Any

import bpy
import bpy.utils.previews
import numpy as np

from sapwood.analysis.charts import Chart, Series
from sapwood.util.arrays import Array

COLORS = {"Orange": (1.0, 0.6, 0.2, 1.0), "Blue": (0.35, 0.65, 1.0, 1.0)}

_PIXELS, _MARGIN = 192, 4
_PAPER, _GRID = (0.11, 0.11, 0.11, 1.0), (0.22, 0.22, 0.22, 1.0)

_icons: Any = None


def limits(chart: Chart) -> tuple[float, float]:
    x = max(float(series.x.max(initial=0)) for series in chart.series)
    y = max(float(series.y.max(initial=0)) for series in chart.series)
    return x or 1, y or 1


def _plot(picture: Array, series: Series, most: tuple[float, float], color: Any) -> None:
    x, y = (
        v / top * (_PIXELS - 2 * _MARGIN) + _MARGIN for v, top in zip(series[2:], most, strict=True)
    )
    if series.style == "bars":
        half = int((x[1] - x[0]) / 2)
        for column, top in zip(x.astype(int), y.astype(int), strict=True):
            picture[_MARGIN:top, column - half : column + half, :] = color
        return
    if series.style == "line":
        along = np.append(0, np.cumsum(np.hypot(np.diff(x), np.diff(y))))
        x, y = (np.interp(np.linspace(0, along[-1], 4 * _PIXELS), along, v) for v in (x, y))
    for up, right in np.ndindex(2, 2):
        picture[y.astype(int) - up, x.astype(int) - right] = color


def picture_of(chart: Chart) -> Array:
    """RGBA, with the lowest row first."""
    picture = np.tile(np.array(_PAPER, np.float32), (_PIXELS, _PIXELS, 1))
    rules = np.linspace(_MARGIN, _PIXELS - _MARGIN, 5).astype(int)
    picture[rules, _MARGIN:-_MARGIN] = _GRID
    picture[_MARGIN:-_MARGIN, rules] = _GRID
    for series, color in zip(chart.series, COLORS.values(), strict=False):
        _plot(picture, series, limits(chart), color)
    return picture


def icon(name: str, picture: Array) -> int:
    if name not in _icons:
        _icons.new(name)
    _icons[name].image_size = picture.shape[:2]
    _icons[name].image_pixels_float.foreach_set(picture.ravel())
    return _icons[name].icon_id


def open_icons() -> None:
    global _icons
    _icons = bpy.utils.previews.new()


def close_icons() -> None:
    bpy.utils.previews.remove(_icons)
