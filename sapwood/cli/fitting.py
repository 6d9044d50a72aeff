"""`sapwood fit`."""

import argparse
from dataclasses import replace

import numpy as np

from .. import plots, presets
from ..analysis.sizes import usual_sizes
from ..files import surveys
from ..graph import graph_json
from ..graph.calibration import calibrated
from ..util.atomic_write import replacing
from ..util.libraries import library
from .arguments import apply_setting


def fit(arguments: argparse.Namespace) -> None:
    output, plot = (
        arguments.output,
        arguments.plot or arguments.output.with_name(f"{arguments.output.stem}_sizes.png"),
    )
    if output.suffix.lower() != ".json" or not output.parent.is_dir():
        raise ValueError(f"{output}: a species goes to a JSON file, in a folder that exists")
    if plot.suffix.lower() not in plots.SUFFIXES or not plot.parent.is_dir():
        raise ValueError(f"{plot}: a plot goes to a PNG, SVG or PDF file, in a folder that exists")
    library("matplotlib", "plots")
    path = presets.path_of(arguments.preset)
    graph, about = graph_json.load(path), graph_json.load_about(path)
    for setting in arguments.set:
        apply_setting(graph, setting)
    names = [arguments.species] if arguments.species else [path.stem, about.name, about.latin]
    measured = surveys.read(arguments.table, names, bool(arguments.species))
    found = calibrated(graph, measured)
    sizes = usual_sizes(measured, np.quantile(measured[:, 0], (0.1, 0.5, 0.9, 0.99)))
    about = replace(about, number=None, sizes=tuple(map(tuple, sizes.round(3).tolist())))
    if output.stem.lower() != path.stem.lower():
        about = replace(about, name="")
    with replacing(plot) as draft:
        plots.sizes_figure(measured, found.grown, found.ages).savefig(
            draft, format=plot.suffix[1:].lower()
        )
        graph_json.save(found.graph, output, about)
    judged = found.in_range
    verdict = f"; {judged.sum()} of {judged.size} sizes are in their range" * bool(judged.size)
    print(f"{output}: fitted to {len(measured):,} trees{verdict}")
    print(f"{plot}: the measured trees and the grown ones")
