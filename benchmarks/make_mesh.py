"""Make Mesh with full leaves. Run: tools/in-blender benchmarks/make_mesh.py"""

from functools import partial

import bpy

from benchmarks.memory import peak_of
from benchmarks.timing import row, seconds, table
from tools import extension, studio


def main() -> None:
    extension.install()
    table("Make Mesh, full leaves", "Triangles", "Time", "Peak memory", "A triangle")
    for count in (1_500, 15_800):
        studio.empty_scene()
        bpy.ops.sapwood.grow(preset="OAK")
        bpy.context.object.sapwood.graph.nodes["Scatter"].count = count
        bpy.ops.sapwood.cook()
        times: list[float] = []
        peak = peak_of(partial(_timed, times))
        triangles = len(bpy.context.object.data.polygons)
        each = f"{times[0] / triangles * 1e9:.0f} ns, {peak / triangles:.0f} bytes"
        row(
            f"{count:,} attractors",
            f"{triangles:,}",
            f"{times[0]:.1f} s",
            f"{peak / 1e9:.2f} GB",
            each,
        )


def _timed(times: list[float]) -> None:
    times.append(seconds(partial(bpy.ops.sapwood.make_mesh, leaves="FULL")))


if __name__ == "__main__":
    main()
