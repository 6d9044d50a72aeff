"""A plant as a USD file, with its levels of detail as variants."""

import contextlib
import errno
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..assets.engines import plain_name
from ..assets.film import Film, Foliage, Sprays, leaf_colors
from ..assets.leaf_colors import is_twig, pictured_material
from ..assets.parts import Material, Part
from ..meshing.leaves import Form
from ..meshing.plant_parts import TWIG_COLOR
from ..util.arrays import Array
from . import usd_prims as prims
from . import usd_tints
from .scene import Scene
from .site import Site
from .usd_prims import pxr

SUFFIXES = (".usda", ".usdc", ".usd", ".usdz")


def _root(stage: Any, scene: Scene) -> Any:
    geom = pxr("UsdGeom")
    root = geom.Xform.Define(stage, f"/{prims.identifier(plain_name(scene.name))}")
    stage.SetDefaultPrim(root.GetPrim())
    pxr("Usd").ModelAPI(root).SetKind("component")
    geom.SetStageUpAxis(stage, "Y" if scene.is_y_up else "Z")
    geom.SetStageMetersPerUnit(stage, 1 / scene.units_per_metre)
    if scene.units_per_metre != 1:
        root.AddScaleOp().Set((scene.units_per_metre,) * 3)
    if scene.is_y_up:
        root.AddRotateXOp().Set(-90)
    root.AddTranslateOp().Set(tuple(scene.origin.tolist()))
    return root.GetPrim()


@contextlib.contextmanager
def _variant(prim: Any, level: int, count: int) -> Iterator[None]:
    if count == 1:
        yield
        return
    variants = prim.GetVariantSets().AddVariantSet("LOD")
    variants.AddVariant(f"LOD{level}")
    variants.SetVariantSelection(f"LOD{level}")
    with variants.GetVariantEditContext():
        yield
    variants.SetVariantSelection("LOD0")


def prototype(
    stage: Any, path: str, form: Form, colors: Array, look: Any, picture_look: Any = None
) -> None:
    """Its blades take their colour from the instance, and its twig has its own. So has a form of
    several colours, about the mean of its instances' `colors`."""
    pxr("UsdGeom").Xform.Define(stage, path)
    is_cut = form.is_pictured & bool(picture_look)
    parts = {"Blades": ~is_twig(form) & ~is_cut, "Twig": is_twig(form), "Pictures": is_cut}
    for name, is_own in parts.items():
        if is_own.any():
            corners = np.repeat(is_own, 3)
            vertices, triangles = np.unique(form.corners[corners], axis=0, return_inverse=True)
            made = prims.bare_mesh(stage, f"{path}/{name}", vertices, triangles.reshape(-1, 3))
            made.CreateDoubleSidedAttr(True)
            prims.set_primvar(made, "st", form.uvs[corners], "TexCoord2f", "faceVarying")
            prims.bind(made, picture_look if name == "Pictures" else look)
            if name == "Twig":
                prims.set_primvar(
                    made, "displayColor", np.array([TWIG_COLOR]), "Color3f", "constant"
                )
            elif form.gains is not None and len(colors):
                own = np.minimum(colors.mean(axis=0) * (1 + form.gains[corners]), 1)
                prims.set_primvar(made, "displayColor", own, "Color3f", "faceVarying")


def _instancer(stage: Any, path: str, foliage: Foliage, looks: Sequence[Any], scene: Scene) -> Any:
    made = pxr("UsdGeom").PointInstancer.Define(stage, path)
    pxr("UsdGeom").Scope.Define(stage, f"{path}/Prototypes")
    for index, form in enumerate(foliage.forms):
        colors = foliage.leaves.colors[foliage.leaves.kinds == index]
        prototype(stage, own := f"{path}/Prototypes/Form{index}", form, colors, *looks)
        made.CreatePrototypesRel().AddTarget(own)
    prims.set_leaves(made, foliage.leaves, scene.asset.kinds)
    return made


def spray_instancer(stage: Any, path: str, sprays: Sprays, forms: list[Any], bark: Any) -> Any:
    """Without its instances. A prototype of leaves is an instancer of these `forms`' paths."""
    geom = pxr("UsdGeom")
    made, scope = geom.PointInstancer.Define(stage, path), f"{path}/Prototypes"
    geom.Scope.Define(stage, scope)
    for index, tubes in enumerate(sprays.wood):
        mesh = prims.bare_mesh(stage, f"{scope}/Wood{index}", tubes.vertices, tubes.triangles)
        prims.set_primvar(
            mesh, "st", tubes.uvs[tubes.wedge_triangles.ravel()], "TexCoord2f", "faceVarying"
        )
        prims.bind(mesh, bark)
        made.CreatePrototypesRel().AddTarget(mesh.GetPath())
    for index, leaves in enumerate(sprays.leaves):
        inner = geom.PointInstancer.Define(stage, f"{scope}/Leaves{index}")
        inner.CreatePrototypesRel().SetTargets(forms)
        prims.set_placements(inner, leaves.kinds, leaves.positions, leaves.rotations, leaves.sizes)
        made.CreatePrototypesRel().AddTarget(inner.GetPath())
    return made


def _add_foliage(
    stage: Any, top: str, film: Film, level: int, looks: Sequence[Any], scene: Scene
) -> None:
    """`looks` are the bark's, the leaves' and their picture's."""
    foliage, sprays, made, forms = film.foliage[level], film.sprays[level], [], []
    if len(foliage.leaves) or any(map(len, sprays.leaves)):
        made.append(_instancer(stage, f"{top}/Leaves", foliage, looks[1:], scene))
        forms = made[0].GetPrototypesRel().GetTargets()
    if len(film.instances):
        made.append(spray_instancer(stage, f"{top}/Sprays", sprays, forms, looks[0]))
        prims.set_sprays(made[-1], film.instances)
    always = pxr("Usd").TimeCode.Default()
    for each in made:
        if len(each.GetPositionsAttr().Get()):
            each.CreateExtentAttr(each.ComputeExtentAtTime(always, always))


def _colliders(stage: Any, top: str, scene: Scene) -> None:
    physics = pxr("UsdPhysics")
    for name, hull in scene.colliders.items():
        made = prims.bare_mesh(stage, f"{top}/{prims.identifier(plain_name(name))}", *hull)
        made.CreatePurposeAttr("guide")
        physics.CollisionAPI.Apply(made.GetPrim())
        physics.MeshCollisionAPI.Apply(made.GetPrim()).CreateApproximationAttr("convexHull")


def _fill(stage: Any, root: Any, scene: Scene, film: Film | None, folder: Path) -> None:
    levels, kinds = scene.asset.levels, scene.asset.kinds
    top = str(root.GetPath())
    pxr("UsdGeom").Scope.Define(stage, f"{top}/Materials")
    looks: dict[str, prims.Look] = {}

    def add_look(material: Material, color: Array, part: Part | None = None) -> None:
        if material.name not in looks:
            files = scene.write_textures(material, folder)
            tints = usd_tints.tints_of(part) if part and files else np.ones((1, 3))
            path = f"{top}/Materials/{prims.identifier(scene.material_name(material))}"
            made = [
                prims.material(
                    stage, f"{path}{index or ''}", color, files, material.is_cutout, tint
                )
                for index, tint in enumerate(tints.tolist())
            ]
            looks[material.name] = prims.Look(made, tints)

    def darkest(name: str) -> Any:
        return looks[name].materials[0] if name in looks else None

    def add_mesh(name: str, parts: list[Part]) -> None:
        own = [looks[part.material.name] for part in parts]
        prims.mesh(stage, f"{top}/{prims.identifier(name)}", parts, own, kinds)

    for part in (part for level in levels for part in level):
        add_look(part.material, part.mean_color, part)
    if film and len(colors := leaf_colors(film.foliage[0].leaves, film.instances)):
        add_look(Material("leaves", {}), colors.mean(axis=0, dtype=float))
        if film.leaf_picture:
            add_look(pictured_material(film.leaf_picture, colors), colors.mean(axis=0, dtype=float))
    for index, level in enumerate(levels):
        with _variant(root, index, len(levels)):
            if scene.engine:
                add_mesh(list(scene.meshes)[index], level)
            elif film and film.limbs:
                prims.curves(
                    stage,
                    f"{top}/Wood",
                    film.limbs,
                    looks[level[0].material.name].materials[-1],
                    kinds,
                )
            else:
                for part in level:
                    add_mesh(part.name.title(), [part])
            if film:
                own = [darkest(each) for each in (level[0].material.name, "leaves", "LeafPicture")]
                _add_foliage(stage, top, film, index, own, scene)
    _colliders(stage, top, scene)


def write(scene: Scene, path: Path, film: Film | None = None) -> None:
    """`path` is alone in its folder. With `film`, the scene's asset is that one's wood."""
    stage, is_package = pxr("Usd").Stage.CreateInMemory(), path.suffix.lower() == ".usdz"
    own = replace(scene, named=None) if is_package else scene
    _fill(stage, _root(stage, scene), own, film, path.parent)
    _save(stage, path)


def write_site(site: Site, path: Path, named: Path) -> None:
    """`path` is alone in its folder, and will become the file that is `named`."""
    stage, geom = pxr("Usd").Stage.CreateInMemory(), pxr("UsdGeom")
    root = geom.Xform.Define(stage, top := f"/{prims.identifier(plain_name(site.name))}")
    stage.SetDefaultPrim(root.GetPrim())
    geom.SetStageUpAxis(stage, "Z")
    geom.SetStageMetersPerUnit(stage, 1)
    plants = geom.PointInstancer.Define(stage, f"{top}/Plants")
    geom.Scope.Define(stage, scope := f"{top}/Plants/Prototypes")
    for scene, film in site.prototypes:
        own = geom.Xform.Define(stage, f"{scope}/{prims.identifier(plain_name(scene.name))}")
        beside = None if path.suffix.lower() == ".usdz" else named
        _fill(stage, own.GetPrim(), replace(scene, named=beside), film, path.parent)
        plants.CreatePrototypesRel().AddTarget(own.GetPath())
    prims.set_placements(plants, site.picks, site.positions, site.rotations, site.scales)
    _save(stage, path)


def _save(stage: Any, path: Path) -> None:
    is_package = path.suffix.lower() == ".usdz"
    # USD reads brackets in a path as a package, and knows only suffixes in lower case.
    layer = path.with_name("plant" + (".usdc" if is_package else path.suffix.lower()))
    try:
        stage.GetRootLayer().Export(str(layer))
        (_pack if is_package else Path.replace)(layer, path)
    except pxr("Tf").ErrorException as error:
        raise OSError(errno.EIO, error.args[0].commentary) from None


def _pack(layer: Path, path: Path) -> None:
    members = [layer, *sorted(path.parent.glob("*.png"))]
    # Older USD, as in Blender 4.5, has it in another module.
    writer = getattr(pxr("Sdf"), "ZipFileWriter", None) or pxr("Usd").ZipFileWriter
    with writer.CreateNew(str(path)) as package:
        for each in members:
            package.AddFile(str(each), each.name)
    for each in members:
        each.unlink()
