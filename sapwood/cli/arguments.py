"""The command's words."""

import argparse
import contextlib
import importlib.metadata
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..assets.engines import ENGINES
from ..files.svg import DRAWINGS
from ..graph import Graph, graph_json
from ..meshing.settings import TEXTURE_SIZES

MAX_SEEDS = 10_000

_EXAMPLES = """examples:
  sapwood grow crown.obj -o oak.glb
  sapwood grow -o oak.glb --preset english_oak --engine godot
  sapwood grow -o leaf.svg --preset leaf_veins --report
  sapwood grow scan.xyz -o tree.ply --preset scan
  sapwood grow crown.stl -o birch.glb --preset birch --seeds 1-100 --triangles 20000
  sapwood grow points.csv -o tree.swc --graph mine.json --set Grow.step=0.1
  sapwood fit beech trees.csv -o my_beech.json
  sapwood site plan.csv -o site.usdc --years 30
  sapwood presets oak        lists every value that --set can change
"""


def _seeds(text: str) -> list[int]:
    seeds: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", part)
        run = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not run:
            raise argparse.ArgumentTypeError(f"{text!r} is not like 7, 1-100 or 1,5,9")
        if len(seeds) + len(run) > MAX_SEEDS:
            raise argparse.ArgumentTypeError(f"there can be at most {MAX_SEEDS:,} seeds")
        seeds += run
    return list(dict.fromkeys(seeds))


def _columns(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9]\d{0,3}(,[1-9]\d{0,3}){1,2}", text.replace(" ", "")):
        raise argparse.ArgumentTypeError(f"{text!r} is not like 2,3,4")
    return [int(each) - 1 for each in text.split(",")]


def _budgets(text: str) -> list[int]:
    try:
        budgets = [int(each) for each in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like 20000 or 20000,5000") from None
    # So that 20,000 or 1,500 is not taken for two levels.
    if any(after >= before or after == 0 for before, after in itertools.pairwise(budgets)):
        raise argparse.ArgumentTypeError(
            f"{text!r}: commas part the LODs, and each must have fewer triangles than the last"
        )
    return budgets


class _Up(argparse.Action):
    """Unlike the default, an axis that is given wins over what a file says."""

    def __call__(self, parser: object, found: argparse.Namespace, axis: Any, *_: Any) -> None:
        found.up, found.is_up_given = axis, True


def _add_grow(commands: Any) -> None:
    grow = commands.add_parser(
        "grow",
        help="grow a plant, and write it to a file",
        description="Grows a plant in a mesh or toward points, and writes it to a file.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = grow.add_argument
    add("input", metavar="INPUT", type=Path, nargs="?",
        help="a mesh (OBJ, PLY, STL, glTF), points (PLY, LAS, LAZ, XYZ, CSV, NPY) or a skeleton "
        "(SWC); without it, the preset's own shape")  # fmt: skip
    add("-o", "--output", type=Path, required=True,
        help="a mesh (GLB, OBJ, PLY, STL, USDA, USDC, USDZ), a drawing of flat growth (SVG), "
        "a skeleton (SWC, NPZ) or its cylinders (CSV)")  # fmt: skip
    recipe = grow.add_mutually_exclusive_group().add_argument
    recipe("--preset", metavar="NAME", help="see `sapwood presets`, or a JSON file; by default oak")
    recipe("--graph", metavar="FILE", type=Path, help="a graph, as Blender exports it")
    add("--set", metavar="NODE.VALUE=X", action="append", default=[],
        help="changes a value, after the graph is scaled to INPUT; may be repeated")  # fmt: skip
    add("--stages", metavar="FILE", type=Path, action="append", default=[],
        help="runs a Python script that registers stages of your own; may be repeated")  # fmt: skip
    add("--seeds", metavar="1-100", type=_seeds,
        help="a plant each, numbered at {seed} in OUTPUT or at its end")  # fmt: skip
    add("--report", action="store_true", help="print figures and advice on the plant")
    add("--charts", metavar="FILE", type=Path, help="draw its charts, as PNG, SVG or PDF")
    add("--columns", metavar="2,3,4", type=_columns, help="where x, y and z are in a table")
    add("--up", choices=("y", "z"), default="z", type=str.lower, action=_Up,
        help="the up axis of the files; by default z, but y for an OBJ from Blender and for an OBJ "
        "grown in it; glTF is always y")  # fmt: skip
    grow.set_defaults(is_up_given=False)
    add("--sides", metavar="N", type=int, help="of the thickest tube; by default 12")
    add("--leaves", choices=("auto", "simple", "full", "none"),
        help="in a mesh: two triangles each, as Blender shows them, or none; "
        "by default full if they are few")  # fmt: skip
    add("--welded", action="store_true", default=None,
        help="join the forks: one closed piece for each root")  # fmt: skip
    add("--triangles", metavar="N", type=_budgets,
        help="fit the mesh into this many; or a number for each LOD: 20000,5000,1500")  # fmt: skip
    add("--lods", metavar="N", type=int, default=1,
        help="write this many meshes, each with half the triangles of the last")  # fmt: skip
    add("--textures", action="store_true",
        help="bake bark and leaves, and put cards in place of twigs and leaves")  # fmt: skip
    add("--engine", choices=list(ENGINES), type=str.lower,
        help="one textured file, with LODs, a billboard and a collider")  # fmt: skip
    add("--texture-size", metavar="N", type=int, default=2048, choices=TEXTURE_SIZES,
        help="of the largest texture; by default 2048")  # fmt: skip
    add("--bones", metavar="N", type=int, default=0,
        help="in a textured GLB: an armature of at most this many, with looping wind")  # fmt: skip
    add("--curves", action="store_true", help="in USD: the wood as curves with widths")
    add("--drawing", choices=list(DRAWINGS), type=str.lower,
        help="in SVG: " + "; ".join(map(", ".join, DRAWINGS.items())))  # fmt: skip
    add("--millimetres", metavar="N", type=float, help="an SVG's longer side; by default 200")


def _add_fit(commands: Any) -> None:
    text = "tune a species to the sizes of measured trees"
    add = commands.add_parser("fit", help=text, description=f"{text.capitalize()}.").add_argument
    add("preset", metavar="SPECIES", help="a preset's name, or its JSON file")
    add("table", metavar="TABLE", type=Path, help="a CSV with trunk_cm, height_m and crown_m")
    add("-o", "--output", type=Path, required=True, help="the fitted species, as JSON")
    add("--plot", metavar="FILE", type=Path, help="PNG, SVG or PDF; by default OUTPUT_sizes.png")
    add(
        "--species", metavar="NAME", help="which, in the table's column species; by default SPECIES"
    )
    add(
        "--set",
        metavar="NODE.VALUE=X",
        action="append",
        default=[],
        help="changes a value first; may be repeated",
    )


def _add_site(commands: Any) -> None:
    text = "grow a planting plan, and write it as instances"
    add = commands.add_parser("site", help=text, description=f"{text.capitalize()}.").add_argument
    add("plan", metavar="PLAN", type=Path, help="a CSV of species, with x and y or degrees")
    add("-o", "--output", type=Path, required=True, help="a USDC, USDA, USDZ or GLB file")
    add("--years", metavar="N", type=int, default=0, help="after planting; by default 0")
    add("--terrain", metavar="FILE", type=Path, help="a mesh in metres, that the plants stand on")


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        prog="sapwood",
        description="Grows trees, roots and veins, with no Blender needed.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    main.add_argument("--version", action="version", version=importlib.metadata.version("sapwood"))
    commands = main.add_subparsers(dest="command", required=True)
    _add_grow(commands)
    _add_fit(commands)
    _add_site(commands)
    listing = commands.add_parser("presets", help="list the presets, or one preset's values")
    listing.add_argument("name", metavar="NAME", nargs="?")
    return main


def _value(text: str) -> Any:
    words: dict[str, Any] = dict.fromkeys(("auto", "unlimited", "inf", "none", "null"))
    words |= {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}
    text = text.strip()
    if text.lower() in words:
        return words[text.lower()]
    if "," in text:
        return [_value(each) for each in text.strip("[]()").split(",")]
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return text


def apply_setting(graph: Graph, setting: str) -> None:
    """`Grow.step=0.1`; or `Leaves.mute=true`."""
    # A node's name may have an equals sign, and so may a path.
    found = re.fullmatch(r"(.*?\.\s*\w+\s*)(=)(.*)", setting, re.DOTALL)
    target, equals, text = found.groups() if found else (setting, "", "")
    name, dot, parameter = target.strip().rpartition(".")
    if not (equals and dot):
        raise ValueError(f"--set {setting!r} is not like Grow.step=0.1")
    alike = [each for each in graph.nodes if each.lower() == name.lower()]
    if name not in graph.nodes and len(alike) != 1:
        raise ValueError(
            f"--set: there is no node {name!r}; the graph has {', '.join(graph.nodes)}"
        )
    name, value = name if name in graph.nodes else alike[0], _value(text)
    if parameter == "mute" and isinstance(value, bool):
        graph.mute(name, value)
        return
    declared = graph.nodes[name].stage.parameters.get(parameter)
    is_text = declared and (declared.choices or (declared.type == "picture" and value is not None))
    graph.set(name, **{parameter: text.strip() if is_text else value})


def settings_of(graph: Graph) -> Iterator[str]:
    """Every value, as --set takes it."""
    for name, node in json.loads(graph_json.dumps(graph))["nodes"].items():
        declared = graph.nodes[name].stage.parameters.items()
        pictures = [key for key, each in declared if each.type == "picture"]
        for key, value in node["parameters"].items():
            if key in pictures:
                yield f"{name}.{key}={value['name'] if value else 'none'}"
                continue
            text = ",".join(map(str, value)) if isinstance(value, list) else str(value).lower()
            yield f"{name}.{key}={'auto' if value is None else text}"
