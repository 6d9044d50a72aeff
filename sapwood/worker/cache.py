"""What the worker keeps for one plant or forest between cooks, and the cooks that use it."""

from collections.abc import Generator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from .. import forest
from ..forest.planning import Plan
from ..forest.schedule import Schedule, plan_of
from ..forest.species import Crown
from ..geometry import Mesh
from ..graph import Graph, GraphError
from ..graph.evaluator import Evaluator, Report, Status
from ..meshing.curves import check_showable
from ..meshing.layout import Layout
from ..skeleton import Skeleton
from ..stages.declaration import Value

Meshes = Mapping[str, Mesh]


class Cooked(NamedTuple):
    reports: dict[str, Report]
    layout: Layout | GraphError


class Cache:
    def __init__(self) -> None:
        self._meshes: Meshes = {}
        self._evaluator = Evaluator()
        self._known_crowns: dict[str, Crown] = {}
        self._layout: Layout | None = None
        self._finished: dict[str, Evaluator] = {}  # by stamp

    def with_known(self, meshes: Mapping[str, Mesh | None]) -> Meshes:
        """None stands for the last mesh of that name. One of the same shape keeps its index."""
        known: dict[str, Mesh] = {}
        for name, mesh in meshes.items():
            last = self._meshes.get(name)
            if mesh and last and mesh.has_shape_of(last):
                mesh = last if mesh.digest == last.digest else last.with_data_of(mesh)
            known[name] = mesh or self._meshes[name]
        self._meshes = known
        return known

    def cook(
        self, meshes: Meshes, graph: Graph, target: str, stamp: str, shown_stamp: str
    ) -> Generator[Status, None, Cooked]:
        # A copy, since a cook that was given up may still be in a long step.
        evaluator = self._evaluator = self._evaluator.copy()
        last = self._layout
        self._finished = {key: each for key, each in self._finished.items() if key == shown_stamp}
        try:
            value = yield from evaluator.work(graph, meshes, target)
            try:
                check_showable(value)
            except ValueError as error:
                raise graph.blamed(str(error), target) from None
        except GraphError as error:
            return Cooked(evaluator.reports, error)
        yield Status(target, 1)
        layout = self._layout = Layout.of_result(value, last)
        self._finished = {**self._finished, stamp: evaluator}
        return Cooked(evaluator.reports, layout.to_send())

    def result(self, stamp: str, node: str | None) -> Value | None:
        """Of a node, or else of the cook's target."""
        evaluator = self._finished.get(stamp)
        value = evaluator and evaluator.result(node or [*evaluator.reports][-1])
        if isinstance(value, Skeleton):  # only sprays need its surfaces, which are slow to index
            barriers = tuple(replace(each, roadmap=None) for each in value.barriers)
            surfaces = (barriers, value.outlines) if value.sprays else ((), ())
            return replace(value, barriers=surfaces[0], outlines=surfaces[1])
        return value if isinstance(value, Value) else None

    def _crowns(
        self, graphs: list[tuple[str, Graph]], oldest: int | None, threads: int
    ) -> Generator[Status, None, list[Crown]]:
        """`graphs` have their names. That many are measured at once."""

        def measured(name: str, graph: Graph) -> Crown:
            try:
                return forest.crown_of(graph, oldest, self._known_crowns)
            except GraphError as error:
                raise ValueError(f"{name}, {error}") from None

        crowns: list[Crown] = []
        while some := graphs[len(crowns) : len(crowns) + threads]:
            yield Status("Forest", len(crowns) / len(graphs))
            with ThreadPoolExecutor(threads) as pool:
                crowns += (pool.map if threads > 1 else map)(measured, *zip(*some, strict=True))
        return crowns

    def plan_forest(
        self,
        meshes: Meshes,
        mix: list[tuple[str, Graph, float]],
        settings: forest.Settings,
        threads: int,
    ) -> Generator[Status, None, Plan]:
        """`mix` has each species' name, graph and share."""
        crowns = yield from self._crowns([each[:2] for each in mix], max(settings.ages), threads)
        species = [forest.Species(e, share) for e, (_, _, share) in zip(crowns, mix, strict=True)]
        return forest.plan(species, settings, *map(meshes.get, ("terrain", "path", "obstacles")))

    def plan_schedule(
        self,
        meshes: Meshes,
        graphs: list[tuple[str, Graph]],
        settings: forest.Settings,
        threads: int,
        schedule: Schedule,
        years: int,
    ) -> Generator[Status, None, Plan]:
        crowns = yield from self._crowns(graphs, None, threads)
        return plan_of(schedule, crowns, years, settings, meshes.get("terrain"))
