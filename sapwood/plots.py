"""A plant's charts as a matplotlib figure. Needs the `plots` extra."""

from typing import Any

from .analysis.charts import charts
from .skeleton import Skeleton
from .util.arrays import Array
from .util.libraries import library

__all__ = ["figure"]

SUFFIXES = (".png", ".svg", ".pdf")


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


def sizes_figure(measured: Array, grown: Array, ages: list[int]) -> Any:
    """Both have rows of a trunk's diameter, a height and a crown's width, in metres."""
    result = library("matplotlib.figure", "plots").Figure(figsize=(9, 3.8), layout="constrained")
    for column, (axes, label) in enumerate(
        zip(result.subplots(1, 2), ("Height", "Crown width"), strict=True), 1
    ):
        axes.plot(100 * measured[:, 0], measured[:, column], ".", color="0.6", label="Measured")
        axes.plot(100 * grown[:, 0], grown[:, column], "o-", color="C2", label="Grown, by age")
        for age, row in zip(ages, grown, strict=True):
            axes.annotate(age, (100 * row[0], row[column]), (0, 7), textcoords="offset points")
        axes.set(
            xlabel="Trunk diameter (cm)", ylabel=f"{label} (m)", xlim=(0, None), ylim=(0, None)
        )
    axes.legend()
    return result
