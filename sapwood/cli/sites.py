"""`sapwood site`."""

import argparse
import copy
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from .. import assets, files, presets
from ..assets.film import Film, film
from ..files import planting_plans, usd_prims, writing
from ..files.scene import Scene
from ..files.site import Site
from ..forest import naming, schedule
from ..forest.planning import Settings, Variant
from ..forest.species import crown_of, suit
from ..geometry import Mesh
from ..graph import Graph
from ..graph.evaluator import Evaluator
from ..meshing import settings as meshing
from ..meshing.whole_plant import WholePlant
from ..skeleton import Skeleton
from ..util import checks
from ..util.libraries import library
from ..util.work import core_count

# Each holds a whole tree, and only the last few trees keep their checkpoints.
_MOST_AT_ONCE = 3
Item = TypeVar("Item")
Made = TypeVar("Made")


def _in_order(make: Callable[[Item], Made], items: Iterable[Item]) -> Iterator[Made]:
    """Unlike a pool's `map`, it works only a little ahead of its reader."""
    workers, waiting = min(core_count(), _MOST_AT_ONCE), deque[Future[Made]]()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            waiting.append(pool.submit(make, item))
            if len(waiting) > workers:
                yield waiting.popleft().result()
        yield from (waiting.popleft().result() for _ in range(len(waiting)))


def _graph(entry: naming.Entry) -> Graph:
    suit(graph := presets.load(entry.preset))
    if entry.stands_for:
        naming.mark(graph)
    return graph


def _prototype(
    settings: meshing.Settings, job: tuple[str, Graph, Variant]
) -> tuple[Scene, Film | None]:
    name, graph, variant = job
    variant.variation.apply(graph := copy.deepcopy(graph))
    plant = Evaluator().cook(graph)
    assert isinstance(plant, Skeleton)
    if settings.is_textured:
        return Scene(assets.asset(WholePlant.of(plant), settings), name), None
    made = film(plant, settings, is_curves=False)
    return Scene(made.wood, name), made


def _terrain(path: Path | None, plan: planting_plans.PlantingPlan) -> Mesh | None:
    if path is None:
        return None
    source = files.read(path)
    if not len(source.triangles):
        raise ValueError(f"{path}: a terrain must have faces")
    return Mesh.of(source.vertices - plan.origin_on(source.vertices), source.triangles)


def site(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    writing.check_site_path(output)
    checks.whole("--years", arguments.years, 0, schedule.MAX_YEARS)
    is_glb = output.suffix.lower() == ".glb"
    library("PIL.Image") if is_glb else usd_prims.pxr("Usd")
    own = {path.stem: about for path, about in presets.own_files().items()}
    table = planting_plans.read(arguments.plan, own | presets.PLANTABLE)
    for note in table.notes:
        print(f"sapwood: {note}", file=sys.stderr)
    terrain, graphs = _terrain(arguments.terrain, table), list(map(_graph, table.entries))
    crowns = list(_in_order(crown_of, graphs))
    plan = schedule.plan_of(table.schedule, crowns, arguments.years, Settings(), terrain)
    labels = [each.label(each.preset.replace("_", " ").title()) for each in table.entries]
    jobs = [
        (f"{labels[each.species]} {number}", graphs[each.species], each)
        for number, each in enumerate(plan.variants, 1)
    ]
    settings = meshing.for_a_site(len(jobs)) if is_glb else meshing.Settings()
    prototypes = _in_order(partial(_prototype, settings), jobs)
    placing = (plan.picks, plan.positions, plan.turns, plan.scales_by_axis)
    writing.write_site(Site(output.stem, prototypes, *placing), output)
    print(
        f"{output}: {len(plan.picks):,} plants of {len(graphs)} species, {len(jobs)} of them grown"
    )
