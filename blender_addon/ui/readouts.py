"""The panels that explain a plant, and the button that takes their advice."""

import weakref
from typing import Any

from bpy.props import StringProperty
from bpy.types import Context, UILayout

from sapwood import Skeleton, read_out
from sapwood.analysis.charts import Chart, charts

from .. import runtime
from ..nodes import properties
from ..plant import finding
from ..plant.plant import Plant
from . import chart_icons
from .base import PlantOperator
from .panels import Details, say

# Panels redraw far more often than plants change.
_rows: weakref.WeakKeyDictionary[Skeleton, list[tuple[str, str]]] = weakref.WeakKeyDictionary()
_charts: weakref.WeakKeyDictionary[Skeleton, list[Any]] = weakref.WeakKeyDictionary()


class SAPWOOD_OT_apply_advice(PlantOperator):
    """Set the values that cure this"""

    bl_idname = "sapwood.apply_advice"
    bl_label = "Apply Advice"
    bl_options = {"UNDO"}

    node: StringProperty(default="Grow", options={"SKIP_SAVE"})
    topic: StringProperty(description="Which advice; by default the first", options={"SKIP_SAVE"})

    def change(self, context: Context, plant: Plant) -> None:
        tree = plant.tree
        report = runtime.cooks.of(tree).reports.get(self.node)
        offered = (
            [each for each in report.advice if self.topic in ("", each.topic)] if report else []
        )
        if not offered or self.node not in tree.nodes:
            raise ValueError(f"There is no such advice on '{self.node}'")
        properties.write(tree.nodes[self.node], dict(offered[0].cure))


def _skeleton(layout: UILayout, context: Context) -> Skeleton | None:
    result = finding.the_plant(context).cook.result()
    if isinstance(result, Skeleton):
        return result
    say(layout, context, "Press Grow to measure the plant")
    return None


class SAPWOOD_PT_readouts(Details):
    bl_label = "Readouts"

    def draw(self, context: Context) -> None:
        if (skeleton := _skeleton(self.layout, context)) is None:
            return
        self.layout.prop(context.window_manager, "sapwood_overlay")
        if skeleton not in _rows:
            _rows[skeleton] = read_out(skeleton).rows()
        column = self.layout.column(align=True)
        for label, value in _rows[skeleton]:
            row = column.split(factor=0.42)
            row.label(text=label)
            row.label(text=value)


def _draw_chart(layout: UILayout, chart: Chart, icon: int) -> None:
    column = layout.column(align=True)
    column.label(text=chart.title)
    column.template_icon(icon, scale=9)
    notes = column.column(align=True)
    notes.scale_y = 0.8
    x, y = (f"{top:,.0f}" if top >= 100 else f"{top:.3g}" for top in chart_icons.limits(chart))
    notes.label(text=f"→ {chart.x_label}, 0 to {x}")
    notes.label(text=f"↑ {chart.y_label}, 0 to {y}")
    for series, color in zip(chart.series, chart_icons.COLORS, strict=False):
        if len(chart.series) > 1:
            notes.label(text=f"{color}: {series.name}")


class SAPWOOD_PT_charts(Details):
    bl_label = "Charts"

    def draw(self, context: Context) -> None:
        if (skeleton := _skeleton(self.layout, context)) is None:
            return
        if skeleton not in _charts:
            _charts.clear()  # the icons are shared
            _charts[skeleton] = [
                (chart, chart_icons.icon(chart.title, chart_icons.picture_of(chart)))
                for chart in charts(skeleton)
            ]
        for chart, icon in _charts[skeleton]:
            _draw_chart(self.layout, chart, icon)


CLASSES = [SAPWOOD_OT_apply_advice, SAPWOOD_PT_readouts, SAPWOOD_PT_charts]
