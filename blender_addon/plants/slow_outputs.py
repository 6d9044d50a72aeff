"""A mesh or Curve output takes too long to make while a slider moves. So it is made once the plant
rests, in the background."""

import json
import math
import time
from dataclasses import dataclass, field
from typing import Any

from sapwood import GraphError, stages

from .. import background
from ..scene import curves
from . import finding, outputs

FORMS = ("MESH", "CURVE")
# A request is also kept on the plant's data, since an undo step or an autosave may come before the
# output does.
_STORED = "sapwood_output_request"


@dataclass
class Request:
    node: str
    stage: Any
    stamp: str
    slot: background.Slot = field(default_factory=background.Slot)
    has_begun: bool = False


def _schedule(plants: list[Any], node: str, stage: Any) -> None:
    state, stamp = finding.state_of(plants), outputs.stamp(plants[0], stage)
    if state.output_request is None or state.output_request.stamp != stamp:
        state.output_request = Request(node, stage, stamp)
        state.changed_at = time.monotonic()


def request(plants: list[Any], node: str, stage: Any) -> None:
    """The old one stays until then, except in a drag, which shows the tubes."""
    outputs.arrange(plants, stage.form)
    if finding.state_of(plants).is_dragged:
        outputs.empty(plants)
    plants[0].data[_STORED] = json.dumps([node, type(stage).__name__, stage.values()])
    _schedule(plants, node, stage)


def resume(plants: list[Any]) -> None:
    """After an undo, a recovery or Edit Mode."""
    stored = plants[0].data.get(_STORED)
    if stored and not (finding.state_of(plants).output_request or outputs.is_being_edited(plants)):
        node, name, values = json.loads(stored)
        if stage := stages.STAGES.get(name):  # a user's own may not be registered yet
            _schedule(plants, node, stage(**values))


def drop(plants: list[Any]) -> None:
    finding.state_of(plants).output_request = None
    plants[0].data.pop(_STORED, None)


def _made(plant: Any, asked: Request, seconds: float) -> background.Task[outputs.Content] | None:
    # A mesher that was given up runs to its end, and several would leave no thread for the cooks.
    if not asked.has_begun and seconds < math.inf and background.is_busy():
        return None
    asked.has_begun = True
    key = outputs.stamp(plant, asked.stage), curves.checksum(plant.data)
    return asked.slot.ask(key, lambda: outputs.prepare(plant, asked.stage), seconds)


def complete(plants: list[Any], seconds: float) -> bool:
    """Returns False if it needs to be called again."""
    state, plant = finding.state_of(plants), plants[0]
    if (asked := state.output_request) is None or outputs.is_being_edited(plants):
        state.output_request = None
        return True
    if not all(map(outputs.of, plants)):
        drop(plants)
        return True
    if (task := _made(plant, asked, seconds)) is None:
        return False
    drop(plants)
    try:
        if not outputs.was_edited(plant):
            outputs.fill(plants, asked.stage, task.result())
    except ValueError as error:
        state.error = GraphError(str(error), asked.node)
    return True
