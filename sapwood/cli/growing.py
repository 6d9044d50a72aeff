"""`sapwood grow`."""

import argparse
import copy
import runpy
import sys
import time
from collections.abc import Generator
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import files, meshing, presets, stages
from ..analysis.readouts import read_out
from ..files.choices import Choices
from ..files.extras import library
from ..files.writing import checked_paths
from ..geometry import Mesh
from ..graph import Graph, fitting, graph_json
from ..graph.evaluator import Evaluator, Status
from ..skeleton import Skeleton
from ..stages import registry
from ..util import checks
from ..util.arrays import Doubles
from ..util.atomic_write import replacing
from .arguments import apply_setting

_CHART_FORMATS = (".png", ".svg", ".pdf")


def _stood_in(graph: Graph, source: files.Source) -> tuple[dict[str, Mesh], Doubles]:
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


def _showing_progress(work: Generator[Status, None, stages.Value]) -> stages.Value:
    """After the first second: on one line of a terminal, or now and then in a log."""
    is_terminal, due, was_shown = sys.stderr.isatty(), time.monotonic() + 1, False
    try:
        while True:
            node, share = next(work)
            if time.monotonic() >= due:
                line = f"{node} {share:.0%}"
                print(
                    f"\r{line:<30}" if is_terminal else line + "\n",
                    end="",
                    file=sys.stderr,
                    flush=True,
                )
                due, was_shown = time.monotonic() + (0.1 if is_terminal else 3), True
    except StopIteration as end:
        return end.value
    finally:
        if was_shown and is_terminal:
            print(f"\r{'':<30}\r", end="", file=sys.stderr)


def _report(plant: Skeleton, evaluator: Evaluator) -> None:
    for label, value in read_out(plant).rows():
        print(f"  {label:<16}{value}")
    for name, report in evaluator.reports.items():
        for advice in report.advice:
            cure = " ".join(f"--set {name}.{key}={value:.4g}" for key, value in advice.cure.items())
            print(f"  {advice.sentence} Try {cure}")


def _flags(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those that were given, of the choices for a mesh."""
    given = {each.name: getattr(arguments, each.name) for each in fields(Choices)}
    return {name: value for name, value in given.items() if value is not None}


def _check_paths(arguments: argparse.Namespace, outputs: list[Path]) -> None:
    if arguments.sides is not None:
        checks.whole("--sides", arguments.sides, 3, 64)
    for budget in arguments.triangles or ():
        checks.whole("--triangles", budget, meshing.LEAST_BUDGET, meshing.MAX_TRIANGLES)
    choices = Choices(**_flags(arguments))
    for path in (each for output in outputs for each in checked_paths(output, choices)):
        if arguments.input and path.exists() and path.samefile(arguments.input):
            raise ValueError(f"{path}: it is the input, and would be overwritten")
    if charts := arguments.charts:
        if charts.suffix.lower() not in _CHART_FORMATS or not charts.parent.is_dir():
            raise ValueError(
                f"{charts}: charts go to a PNG, SVG or PDF file, in a folder that exists"
            )
        if charts.resolve() == arguments.output.resolve():
            raise ValueError(f"{charts}: the charts would overwrite the plant")
        library("sapwood.analysis.plots", "plots")


def _write(plant: Skeleton, path: Path, graph: Graph, arguments: argparse.Namespace) -> None:
    """What no flag says, the graph's Output does."""
    choices = asdict(graph.with_trait(stages.Trait.OUTPUT)[graph.output()].mesh_settings())
    written = files.write(plant, path, **choices | _flags(arguments), is_y_up=arguments.up == "y")
    for each, triangles in written.items():
        size = "" if triangles is None else f", {triangles:,} triangles"
        print(f"{each}: {plant.summary()}{size}", flush=True)


def _deliver(
    plant: Skeleton, seed: int, graph: Graph, evaluator: Evaluator, arguments: argparse.Namespace
) -> None:
    for name, report in evaluator.reports.items():
        for warning in report.warnings:
            print(f"sapwood: {name}: {warning}", file=sys.stderr)
    _write(plant, _numbered(arguments.output, seed, arguments.seeds), graph, arguments)
    if arguments.report:
        _report(plant, evaluator)
    if arguments.charts:
        with replacing(_numbered(arguments.charts, seed, arguments.seeds)) as draft:
            figure = library("sapwood.analysis.plots", "plots").figure(plant)
            figure.savefig(draft, format=arguments.charts.suffix[1:].lower())


def _load_stages(scripts: list[Path]) -> None:
    registry.load_installed()
    for script in scripts:
        try:
            runpy.run_path(str(script))
        except Exception as error:  # it is the user's code
            raise ValueError(f"{script}: {type(error).__name__}: {error}") from None


def grow(arguments: argparse.Namespace) -> None:
    seeds, is_y_up = arguments.seeds, arguments.up == "y"
    outputs = {seed: _numbered(arguments.output, seed, seeds) for seed in seeds or [0]}
    _check_paths(arguments, list(outputs.values()))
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
        _deliver(files.read_skeleton(arguments.input, is_y_up), 0, graph, Evaluator(), arguments)
        return
    if arguments.input:
        sources, origin = _stood_in(graph, files.read(arguments.input, arguments.columns, is_y_up))
    for setting in arguments.set:
        apply_setting(graph, setting)

    evaluator = Evaluator()
    for seed in outputs:
        seeded = copy.deepcopy(graph)
        if seed:
            seeded.reseed(seed)
        plant = _showing_progress(evaluator.work(seeded, sources))
        assert isinstance(plant, Skeleton)
        _deliver(replace(plant, origin=origin), seed, graph, evaluator, arguments)
