"""Wavefront OBJ and its material library. Not by trimesh, which has no colours beside UVs, and
would tear the mesh at its seams."""

from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..assets.parts import Material, Part
from ..util.arrays import as_srgb, rows
from .scene import Scene

_MAPS = {"color": "map_Kd", "roughness": "map_Pr", "normal": "map_Bump", "opacity": "map_d"}


def _material(scene: Scene, part: Part, folder: Path) -> str:
    maps = dict(part.material.maps)
    if part.material.is_cutout:  # most readers take this from its grey, and Blender from its alpha
        maps["opacity"] = maps["color"][..., [3, 3, 3, 3]]
    files = scene.write_textures(Material(part.material.name, maps), folder)
    color = "1 1 1" if files else "{:.4f} {:.4f} {:.4f}".format(*part.mean_color)
    lines = [f"newmtl {scene.material_name(part.material)}", f"Kd {color}", "Ks 0.1 0.1 0.1"]
    lines += [f"{word} {files[each]}" for each, word in _MAPS.items() if each in files]
    return "\n".join([*lines, "Ns 40", "illum 2", "", ""])


def _write_geometry(scene: Scene, file: BinaryIO) -> None:
    vertices = wedges = 1
    in_world = scene.in_world
    for name, parts in scene.meshes.items():
        file.write(f"o {name}\ns 1\n".encode())
        for part in parts:
            file.write(f"usemtl {scene.material_name(part.material)}\n".encode())
            chosen, triangles = part.welded()
            places, colors = in_world(rows(part.vertices, chosen)), rows(part.colors, chosen)
            table = np.column_stack([places, as_srgb(colors) / 255])
            np.savetxt(file, table, "v %.8f %.8f %.8f %.3f %.3f %.3f")
            np.savetxt(file, part.uvs, "vt %.6g %.6g")
            columns, corner = [triangles + vertices, part.triangles + wedges], " %d/%d"
            if part.material.maps:  # a card's normals are not its face's
                np.savetxt(file, scene.turned(part.normals), "vn %.4f %.4f %.4f")
                columns, corner = [*columns, columns[1]], " %d/%d/%d"
            np.savetxt(file, np.dstack(columns).reshape(len(part), -1), "f" + corner * 3)
            vertices, wedges = vertices + len(chosen), wedges + len(part.uvs)
    for name, hull in scene.colliders.items():
        file.write(f"o {name}\n".encode())
        np.savetxt(file, in_world(hull.vertices), "v %.8f %.8f %.8f")
        np.savetxt(file, hull.triangles + vertices, "f %d %d %d")
        vertices += len(hull.vertices)


def write(scene: Scene, path: Path) -> None:
    library = scene.side_file("", ".mtl")
    users = {part.material: part for parts in scene.meshes.values() for part in parts}
    text = "".join(_material(scene, part, path.parent) for part in users.values())
    path.with_name(library).write_text(f"# {scene.signature(Path(library))}\n{text}", "utf-8")
    up = "Y" if scene.is_y_up else "Z"
    with path.open("wb") as file:
        file.write(f"# {scene.signature(path)}, {up} up\nmtllib {library}\n".encode())
        _write_geometry(scene, file)
