"""Meshes, curves, instancers and preview materials on a USD stage. `pxr` is usd-core's package,
or the one in Blender."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..assets.parts import Part, merged
from ..geometry.attributes import AttributeKind, Kinds, Values
from ..meshing.leaves import Leaves
from ..meshing.limbs import Limbs
from ..meshing.tables import Table
from ..util.arrays import Array, rows
from ..util.libraries import library
from . import usd_tints
from .scene import file_names

_OWN_PRIMVARS = (
    "st",
    "st1",
    "st2",
    "displayColor",
    "displayOpacity",
    "normals",
    "widths",
    "occlusion",
)


class Look(NamedTuple):
    """A part's materials. A textured one has one for each of its tints."""

    materials: list[Any]
    tints: Array


def pxr(module: str) -> Any:
    return library(f"pxr.{module}", "usd")


def _type(name: str) -> Any:
    return getattr(pxr("Sdf").ValueTypeNames, name)


def _packed(name: str, values: Array, dtype: type = np.float32) -> Any:
    return getattr(pxr("Vt"), f"{name}Array").FromNumpy(np.ascontiguousarray(values, dtype))


def set_primvar(
    prim: Any, name: str, values: Array, role: str = "", per: str = "vertex", time: Any = None
) -> Any:
    """`role` is a type such as Color3f. Without it, the values are plain numbers."""
    width = values.shape[1] if values.ndim > 1 else 1
    if values.dtype.kind != "f":
        plain, data = "Int", _packed("Int", values, np.int32)
    elif width == 1:
        plain, data = "Float", _packed("Float", values)
    else:
        plain, data = f"Float{width}", _packed(f"Vec{width}f", values)
    primvars = pxr("UsdGeom").PrimvarsAPI(prim)
    primvar = primvars.CreatePrimvar(name, _type(f"{role or plain}Array"), per)
    primvar.Set(data, pxr("Usd").TimeCode.Default() if time is None else time)
    return primvar


def _set_attributes(prim: Any, values: Values, kinds: Kinds, time: Any = None) -> None:
    for name, shown in file_names(values, _OWN_PRIMVARS, "{}", identifier).items():
        is_vector = kinds[name] in (AttributeKind.VECTOR, AttributeKind.DIRECTION)
        role = "Color4f" if kinds[name] is AttributeKind.COLOR else "Vector3f" * is_vector
        set_primvar(prim, shown, values[name], role, time=time)


def identifier(plain: str) -> str:
    return plain if plain.isidentifier() else f"_{plain}"


def bind(prim: Any, material: Any) -> None:
    pxr("UsdShade").MaterialBindingAPI.Apply(prim.GetPrim()).Bind(material)


def _set_extent(prim: Any, points: Array, margin: float = 0) -> None:
    prim.CreateExtentAttr(
        _packed("Vec3f", np.array([points.min(0) - margin, points.max(0) + margin]))
    )


def bare_mesh(stage: Any, path: str, vertices: Array, triangles: Array) -> Any:
    made = pxr("UsdGeom").Mesh.Define(stage, path)
    made.CreatePointsAttr(_packed("Vec3f", vertices))
    made.CreateFaceVertexCountsAttr(_packed("Int", np.full(len(triangles), 3), np.int32))
    made.CreateFaceVertexIndicesAttr(_packed("Int", triangles.ravel(), np.int32))
    made.CreateSubdivisionSchemeAttr("none")
    _set_extent(made, vertices)
    return made


def mesh(stage: Any, path: str, parts: Sequence[Part], looks: Sequence[Look], kinds: Kinds) -> None:
    whole, _ = merged(parts)
    chosen, triangles = whole.welded()
    made = bare_mesh(stage, path, rows(whole.vertices, chosen), triangles)
    made.CreateNormalsAttr(_packed("Vec3f", rows(whole.normals, chosen)))
    made.CreateDoubleSidedAttr(any(part.name == "leaves" for part in parts))
    uvs = set_primvar(made, "st", whole.uvs, "TexCoord2f", "faceVarying")
    uvs.SetIndices(_packed("Int", whole.triangles.ravel(), np.int32))
    for name, pairs in (("st1", whole.wind[:, :2]), ("st2", whole.wind[:, 2:])):
        set_primvar(made, name, rows(pairs, chosen), "TexCoord2f")
    set_primvar(made, "displayColor", rows(whole.colors, chosen), "Color3f")
    _set_attributes(made, {n: rows(each, chosen) for n, each in whole.attributes.items()}, kinds)
    if whole.material.maps:
        shades = map(usd_tints.occlusion_of, parts, (each.tints for each in looks))
        set_primvar(made, "occlusion", np.concatenate([*shades])[chosen])
    _bind_faces(made, parts, looks)


def _bind_faces(mesh: Any, parts: Sequence[Part], looks: Sequence[Look]) -> None:
    bind(mesh, looks[0].materials[-1])
    if sum(len(each.materials) for each in looks) == 1:
        return
    bindings, first = pxr("UsdShade").MaterialBindingAPI(mesh), 0
    for part, look in zip(parts, looks, strict=True):
        labels = usd_tints.labels_of(part, look.tints)
        for label in np.unique(labels).tolist():
            faces = _packed("Int", first + np.flatnonzero(labels == label), np.int32)
            subset = bindings.CreateMaterialBindSubset(f"{part.name}{label or ''}", faces)
            bind(subset, look.materials[label])
        first += len(part)


def curves(stage: Any, path: str, limbs: Limbs, look: Any, kinds: Kinds) -> None:
    made = pxr("UsdGeom").BasisCurves.Define(stage, path)
    made.CreateTypeAttr("linear")
    made.CreateCurveVertexCountsAttr(_packed("Int", limbs.sizes, np.int32))
    made.CreatePointsAttr(_packed("Vec3f", limbs.positions))
    made.CreateWidthsAttr(_packed("Float", 2 * limbs.radii))
    _set_extent(made, limbs.positions, float(limbs.radii.max()))
    set_primvar(made, "displayColor", limbs.colors, "Color3f")
    _set_attributes(made, limbs.attributes, kinds)
    bind(made, look)


def set_placements(
    instancer: Any, picks: Array, positions: Array, rotations: Array, sizes: Array, time: Any = None
) -> None:
    when = pxr("Usd").TimeCode.Default() if time is None else pxr("Usd").TimeCode(time)
    turns = np.roll(rotations, -1, axis=1)  # in memory, USD has the real part last
    scales = sizes if sizes.ndim > 1 else np.repeat(sizes[:, None], 3, 1)
    for attribute, values in (
        (instancer.CreateProtoIndicesAttr(), _packed("Int", picks, np.int32)),
        (instancer.CreatePositionsAttr(), _packed("Vec3f", positions)),
        (instancer.CreateOrientationsAttr(), _packed("Quath", turns, np.float16)),
        (instancer.CreateScalesAttr(), _packed("Vec3f", scales)),
    ):
        attribute.Set(values, when)


def set_leaves(instancer: Any, leaves: Leaves, kinds: Kinds, time: Any = None) -> None:
    set_placements(instancer, leaves.kinds, leaves.positions, leaves.rotations, leaves.sizes, time)
    set_primvar(instancer, "displayColor", leaves.colors, "Color3f", time=time)
    _set_attributes(instancer, leaves.attributes, kinds, time)


def set_sprays(instancer: Any, points: Table, time: Any = None) -> None:
    placing = points["position"], points["leaf_rotation"], points["leaf_size"]
    set_placements(instancer, points["spray"] - 1, *placing, time)
    set_primvar(instancer, "displayColor", points["tint"][:, :3], "Color3f", time=time)
    _set_attributes(instancer, {name: points[name] for name in points.kinds}, points.kinds, time)


def set_motion(instancer: Any, ids: Array, velocities: Array, spins: Array, time: int) -> None:
    """`spins` are in degrees a second."""
    instancer.CreateIdsAttr().Set(_packed("Int64", ids, np.int64), time)
    instancer.CreateAngularVelocitiesAttr().Set(_packed("Vec3f", spins), time)
    set_velocities(instancer, velocities, time)


def set_velocities(prim: Any, velocities: Array, time: int) -> None:
    prim.CreateVelocitiesAttr().Set(_packed("Vec3f", velocities), time)


def _shader(material: Any, name: str, kind: str, **inputs: tuple[str, Any]) -> Any:
    """Each input is a type, and a value or the output that it is connected to."""
    shade = pxr("UsdShade")
    made = shade.Shader.Define(material.GetPrim().GetStage(), material.GetPath().AppendChild(name))
    made.CreateIdAttr(kind)
    for each, (type_name, value) in inputs.items():
        own = made.CreateInput(each, _type(type_name))
        own.ConnectToSource(value) if isinstance(value, shade.Output) else own.Set(value)
    return made


def _textured(
    material: Any, files: Mapping[str, str], is_cutout: bool, tint: Sequence[float]
) -> dict[str, Any]:
    reader = _shader(material, "UV", "UsdPrimvarReader_float2", varname=("String", "st"))
    shared = {"st": ("Float2", reader.CreateOutput("result", _type("Float2")))}
    shared |= dict.fromkeys(("wrapS", "wrapT"), ("Token", "repeat"))

    def texture(name: str, space: str, **more: tuple[str, Any]) -> Any:
        source = {"file": ("Asset", f"./{files[name]}"), "sourceColorSpace": ("Token", space)}
        return _shader(material, name.title(), "UsdUVTexture", **shared, **source, **more)

    color = texture("color", "sRGB", scale=("Float4", (*tint, 1)))
    shade = _shader(
        material,
        "Occlusion",
        "UsdPrimvarReader_float",
        varname=("String", "occlusion"),
        fallback=("Float", 1),
    )
    inputs = {
        "diffuseColor": ("Color3f", color.CreateOutput("rgb", _type("Float3"))),
        "occlusion": ("Float", shade.CreateOutput("result", _type("Float"))),
    }
    if "normal" in files:
        signed = {"scale": ("Float4", (2, 2, 2, 1)), "bias": ("Float4", (-1, -1, -1, 0))}
        normal = texture("normal", "raw", **signed)
        inputs["normal"] = ("Normal3f", normal.CreateOutput("rgb", _type("Float3")))
    if is_cutout:
        alpha = color.CreateOutput("a", _type("Float"))
        return inputs | {"opacity": ("Float", alpha), "opacityThreshold": ("Float", 0.5)}
    rough = texture("roughness", "raw").CreateOutput("r", _type("Float"))
    return inputs | {"roughness": ("Float", rough)}


def material(
    stage: Any,
    path: str,
    color: Array,
    files: Mapping[str, str],
    is_cutout: bool = False,
    tint: Sequence[float] = (1, 1, 1),
) -> Any:
    """Without texture files it shows displayColor; or `color`, where that cannot be read."""
    made, plain = pxr("UsdShade").Material.Define(stage, path), tuple(color.tolist())
    if files:
        inputs = _textured(made, files, is_cutout, tint)
    else:
        reading = {"varname": ("String", "displayColor"), "fallback": ("Float3", plain)}
        reader = _shader(made, "Tint", "UsdPrimvarReader_float3", **reading)
        inputs = {"diffuseColor": ("Color3f", reader.CreateOutput("result", _type("Float3")))}
    surface = _shader(
        made, "Surface", "UsdPreviewSurface", **{"roughness": ("Float", 0.8), **inputs}
    )
    surface.GetInput("diffuseColor").Set(plain)
    made.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", _type("Token")))
    return made
