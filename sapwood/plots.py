"""A plant's charts as a matplotlib figure. Needs the `plots` extra."""

from typing import Any

from .analysis.charts import charts
from .files.extras import library
from .skeleton import Skeleton

__all__ = ["figure"]


def figure(skeleton: Skeleton) -> Any:
    found, matplotlib = charts(skeleton), library("matplotlib.figure", "plots")
    result = matplotlib.Figure(figsize=(4.2 * len(found), 3.6), layout="constrained")
    for chart, axes in zip(found, result.subplots(1, len(found)), strict=True):
        for number, (name, style, x, y) in enumerate(chart.series):
            if style == "bars":
                axes.bar(x, y, width=0.9 * (x[1] - x[0]), label=name)
            else:
                axes.plot(x, y, "-" if style == "line" else ".", color=f"C{number}", label=name)
        axes.set(title=chart.title, xlabel=chart.x_label, ylabel=chart.y_label)
        axes.set(xlim=(0, None), ylim=(0, None))
        axes.locator_params(nbins=6)
        if len(chart.series) > 1:
            axes.legend()
    return result
