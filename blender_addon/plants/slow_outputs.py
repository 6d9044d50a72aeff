"""A mesh or Curve output takes too long to make while a slider moves. So it is made once the plant
rests, in the background."""

import time
from dataclasses import dataclass, field
from typing import Any

from sapwood import GraphError

from ..background import Slot
from ..scene import curves
from . import finding, outputs

FORMS = ("MESH", "CURVE")


@dataclass
class Request:
    node: str
    stage: Any
    stamp: str
    slot: Slot = field(default_factory=Slot)


def request(plants: list[Any], node: str, stage: Any) -> None:
    """The old one stays until then, except in a drag, which shows the tubes."""
    state, stamp = finding.state_of(plants), outputs.stamp(plants[0], stage)
    outputs.arrange(plants, stage.form)
    if state.is_quick:
        outputs.empty(plants)
    if state.output_request is None or state.output_request.stamp != stamp:
        state.output_request = Request(node, stage, stamp)
        state.changed_at = time.monotonic()


def _is_free(plants: list[Any]) -> bool:
    return all(map(outputs.of, plants)) and not outputs.is_being_edited(plants)


def complete(plants: list[Any], seconds: float) -> bool:
    """Returns False if it needs to be called again."""
    state, plant = finding.state_of(plants), plants[0]
    if (asked := state.output_request) and _is_free(plants):
        key = outputs.stamp(plant, asked.stage), curves.checksum(plant.data)
        task = asked.slot.ask(key, lambda: outputs.prepare(plant, asked.stage), seconds)
        if task is None:
            return False
        state.output_request = None
        try:
            if not outputs.was_edited(plant):
                outputs.fill(plants, asked.stage, task.result())
        except ValueError as error:
            state.error = GraphError(str(error), asked.node)
    state.output_request = None
    return True
