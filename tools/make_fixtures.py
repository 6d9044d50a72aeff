"""Saves a small .blend and its JSON in the current format, for the tests to keep for ever.

Run, once for each new format version: tools/in-blender tools/make_fixtures.py
"""

import bpy

from tools import extension, studio


def main() -> None:
    extension.install()
    studio.empty_scene()
    ops = bpy.ops
    ops.mesh.primitive_monkey_add(location=(1, 2, 2), rotation=(0, 0, 0.5))
    ops.sapwood.scatter(preset="OAK")
    tree = bpy.context.object.sapwood.graph
    tree.nodes["Scatter"].count, tree.nodes["Grow"].seed = 120, 7
    ops.sapwood.grow()
    stem = extension.PROJECT / "tests" / "fixtures" / f"format_{tree.format_version}"
    if stem.with_suffix(".blend").exists():
        raise FileExistsError(f"{stem}.blend stands for users' files, and is never remade")
    ops.sapwood.export_graph(filepath=f"{stem}.json")
    ops.wm.save_as_mainfile(filepath=f"{stem}.blend", compress=True, copy=True)


if __name__ == "__main__":
    main()
