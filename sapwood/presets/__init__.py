"""The built-in plants. Each is a file in this folder, as a user's own are in theirs."""

import functools
import os
from pathlib import Path

from ..geometry import Mesh
from ..graph import Graph, GraphError, fitting, graph_json
from ..graph.about import About

__all__ = ["PRESETS", "load"]

FOLDER = Path(__file__).parent
_TREES = ("Broadleaves", "Small and Flowering", "Evergreens", "Conifers")
_BUILT = ("Palms and Grasses", "Shrubs")
_EXAMPLES = "Examples"  # graphs that show what fields can do
# The order of the picker's headings. Any other comes after them.
_KINDS = (
    *(*_TREES, *_BUILT, "Forest Floor", "Crown Fillers", "Garden"),
    *("Creepers and Roots", "Veins and Nets", "Models"),
)


@functools.lru_cache(maxsize=1024)
def _about(path: Path, modified: int) -> About:
    try:
        return graph_json.load_about(path)
    except (GraphError, OSError):
        return About()  # loading it will name the fault


def in_folder(folder: Path) -> dict[Path, About]:
    files = sorted(each for each in folder.glob("*.json") if each.is_file())
    return {each: _about(each, each.stat().st_mtime_ns) for each in files}


# A .blend holds a built-in preset by its number, so never change one.
ABOUT = {
    path.stem.upper(): about
    for path, about in sorted(
        in_folder(FOLDER).items(), key=lambda e: (e[1].number is None, e[1].number or 0)
    )
}
# Identifier to description.
PRESETS = {name: each.description for name, each in ABOUT.items() if each.kind != _EXAMPLES}
EXAMPLES = {name: each.description for name, each in ABOUT.items() if each.kind == _EXAMPLES}
GROUPS = {
    kind: tuple(name for name in PRESETS if ABOUT[name].kind == kind)
    for kind in dict.fromkeys((*_KINDS, *(ABOUT[name].kind for name in PRESETS)))
}
SPECIES = tuple(name for name in PRESETS if ABOUT[name].kind in _TREES)
BUILT = tuple(name for name in PRESETS if ABOUT[name].kind in _BUILT)
# Those that stand alone, and so can be in a planting plan.
PLANTABLE = {name: ABOUT[name] for name in (*SPECIES, *BUILT)}


def _identifier(name: str) -> str:
    return name.upper().replace(" ", "_").replace("-", "_")


def own_files() -> dict[Path, About]:
    """Those in the folders that SAPWOOD_PRESETS lists."""
    folders = filter(None, os.environ.get("SAPWOOD_PRESETS", "").split(os.pathsep))
    return {path: about for each in folders for path, about in in_folder(Path(each)).items()}


def path_of(name: str | os.PathLike[str]) -> Path:
    if (name := os.fspath(name)).lower().endswith(".json"):
        return Path(name)
    if _identifier(name) in ABOUT:
        return FOLDER / f"{_identifier(name).lower()}.json"
    own = {_identifier(path.stem): path for path in own_files()}
    if _identifier(name) not in own:
        raise ValueError(f"preset must be one of {', '.join([*ABOUT, *own])}, not {name!r}")
    return own[_identifier(name)]


def load(name: str | os.PathLike[str], mesh: Mesh | None = None) -> Graph:
    """The graph of a preset, or of a JSON file, fitted to `mesh` if one is given."""
    graph = graph_json.load(path_of(name))
    if mesh is not None:
        fitting.fit(graph, mesh)
    return graph
