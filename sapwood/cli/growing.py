"""`sapwood grow`."""

import argparse
import copy
import runpy
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import files, plots, presets, stages
from ..analysis.readouts import read_out
from ..files.mesh_reading import says_y_up
from ..files.reading import Source
from ..files.writing import Writer
from ..geometry import Mesh
from ..graph import Graph, fitting, graph_json
from ..graph.evaluator import Evaluator, prepared
from ..meshing.settings import LEAST_BUDGET
from ..meshing.surface import MAX_TRIANGLES
from ..skeleton import Skeleton
from ..stages import registry
from ..util import checks
from ..util.arrays import Doubles
from ..util.atomic_write import replacing, replacing_with_side_files
from ..util.libraries import library
from ..util.tracebacks import fault_in
from . import batches
from .arguments import apply_setting

_WRITER_FLAGS = (
    *("sides", "leaves", "welded", "triangles", "lods", "textures", "engine", "bones"),
    *("texture_size", "curves", "drawing", "millimetres"),
)
_matplotlib_lock = threading.Lock()


def _stood_in(graph: Graph, source: Source) -> tuple[dict[str, Mesh], Doubles]:
    """Scales the graph, and moves the mesh so that the root is at zero, as Blender does."""
    name = next(iter(graph.with_trait(stages.Trait.SOURCE)), None)
    if name is None:
        raise ValueError("the graph has no Object node to take INPUT")
    far = checks.nearby_origin(source.vertices)
    near = Mesh.of(source.vertices - far, source.triangles)
    root = np.array(fitting.default_root(graph, near, ground=-far[2]))
    mesh = Mesh.of(near.vertices - root, near.triangles)
    fitting.scale_to(graph, mesh)
    return {name: mesh}, far + root


def _numbered(path: Path, seed: int | None, seeds: list[int] | None) -> Path:
    if seeds is None:
        return path
    if "{seed}" in str(path):
        return Path(str(path).replace("{seed}", str(seed)))
    if len(seeds) == 1:
        return path
    return path.with_stem(f"{path.stem}_{seed:0{len(str(max(seeds)))}}")


def _report(plant: Skeleton, evaluator: Evaluator) -> Iterator[str]:
    for label, value in read_out(plant).rows():
        yield f"  {label:<16}{value}"
    for name, report in evaluator.reports.items():
        for advice in report.advice:
            cure = " ".join(f"--set {name}.{key}={value:.4g}" for key, value in advice.cure.items())
            yield f"  {advice.sentence} Try {cure}"


def _is_input_y_up(arguments: argparse.Namespace) -> bool:
    if arguments.input and not arguments.is_up_given:
        return says_y_up(arguments.input)
    return arguments.up == "y"


def _writer(arguments: argparse.Namespace, seed: int, **defaults: Any) -> Writer:
    flags = {
        name: value for name in _WRITER_FLAGS if (value := getattr(arguments, name)) is not None
    }
    path = _numbered(arguments.output, seed, arguments.seeds)
    # Blender imports an OBJ as Y up, and the other formats as Z up or as they say.
    is_y_up = _is_input_y_up(arguments) if path.suffix.lower() == ".obj" else arguments.up == "y"
    batch = (
        arguments.output.stem.replace("{seed}", "all") if len(arguments.seeds or ()) > 1 else None
    )
    return Writer(path, is_y_up, batch=batch, **defaults | flags)


def _check_paths(arguments: argparse.Namespace, seeds: list[int]) -> None:
    if arguments.sides is not None:
        checks.whole("--sides", arguments.sides, 3, 64)
    for budget in arguments.triangles or ():
        checks.whole("--triangles", budget, LEAST_BUDGET, MAX_TRIANGLES)
    for path in (each for seed in seeds for each in _writer(arguments, seed).paths):
        if arguments.input and path.exists() and path.samefile(arguments.input):
            raise ValueError(f"{path}: it is the input, and would be overwritten")
    if charts := arguments.charts:
        if charts.suffix.lower() not in plots.SUFFIXES or not charts.parent.is_dir():
            raise ValueError(
                f"{charts}: charts go to a PNG, SVG or PDF file, in a folder that exists"
            )
        if charts.resolve() == arguments.output.resolve():
            raise ValueError(f"{charts}: the charts would overwrite the plant")
        library("matplotlib", "plots")


def _deliver(
    plant: Skeleton, seed: int, graph: Graph, evaluator: Evaluator, arguments: argparse.Namespace
) -> batches.Cook:
    # What no flag says, the graph's Output does.
    own = graph.with_trait(stages.Trait.OUTPUT)[graph.output()].mesh_settings()
    defaults = {name: getattr(own, name) for name in ("welded", "sides", "leaves", "triangles")}
    writer, lines = _writer(arguments, seed, **defaults), []
    with ExitStack() as drafts:
        draft = drafts.enter_context(replacing_with_side_files(writer.path))
        for path, count in writer.write(plant, draft).items():
            triangles = "" if count is None else f", {count:,} triangles"
            lines.append(f"{path}: {plant.summary()}{triangles}")
        if arguments.report:
            lines += _report(plant, evaluator)
        if arguments.charts:
            draft = drafts.enter_context(
                replacing(_numbered(arguments.charts, seed, arguments.seeds))
            )
            with _matplotlib_lock:
                plots.figure(plant).savefig(draft, format=arguments.charts.suffix[1:].lower())
        yield None
    for name, report in evaluator.reports.items():
        for warning in report.warnings:
            print(f"sapwood: {name}: {warning}", file=sys.stderr)
    print(*lines, sep="\n", flush=True)


def _load_stages(scripts: list[Path]) -> None:
    registry.load_installed()
    for script in scripts:
        try:
            runpy.run_path(str(script))
        except Exception as error:  # it is the user's code
            raise ValueError(fault_in(str(script), error)) from None


def grow(arguments: argparse.Namespace) -> None:
    seeds, is_y_up = arguments.seeds, _is_input_y_up(arguments)
    _check_paths(arguments, seeds or [0])
    _load_stages(arguments.stages)
    try:
        graph = graph_json.load(arguments.graph) if arguments.graph else None
    except ValueError as error:
        raise ValueError(f"{arguments.graph}: {error}") from None
    graph = graph or presets.load(arguments.preset or "OAK")
    sources: dict[str, Mesh] = {}
    origin = np.zeros(3)
    says_how = arguments.graph or arguments.preset or arguments.set or seeds
    if arguments.input and arguments.input.suffix.lower() == ".swc" and not says_how:
        traced = files.read_skeleton(arguments.input, is_y_up)
        batches.run([_deliver(traced, 0, graph, Evaluator(), arguments)], is_thread_safe=True)
        return
    if arguments.input:
        sources, origin = _stood_in(graph, files.read(arguments.input, arguments.columns, is_y_up))
    if is_y_up and not arguments.is_up_given:
        print(
            f"sapwood: {arguments.input} is read as Y up; if it is not, add --up z", file=sys.stderr
        )
    for setting in arguments.set:
        apply_setting(graph, setting)

    def cook(seed: int) -> batches.Cook:
        seeded, evaluator = copy.deepcopy(graph), Evaluator()
        if seed:
            seeded.reseed(seed)
        plant = yield from evaluator.work(seeded, sources)
        assert isinstance(plant, Skeleton)
        yield from _deliver(replace(plant, origin=origin), seed, graph, evaluator, arguments)

    # A user's stage may keep state of its own.
    is_thread_safe = all(node.stage.is_built_in() for node in prepared(graph)[0].nodes.values())
    batches.run([cook(seed) for seed in seeds or [0]], is_thread_safe)
