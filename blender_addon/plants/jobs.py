"""A cook under way: work off the main thread, and what to do with its result on the main one."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sapwood import Graph, GraphError
from sapwood.graph.evaluator import Status

from ..background import Task
from ..nodes import activity

# A slider that has been still for this long is at rest.
REST_SECONDS = 0.3
# For how long a newer change leaves a job to finish, so that a drag shows results on its way.
PATIENCE = 0.8


@dataclass
class Job:
    """It holds no Blender data, so undo and deletion while it runs do it no harm."""

    stamp: str
    task: Task[Any]
    # Gets the plants or the forest, and the task once it has ended.
    deliver: Callable[[Any, Task[Any]], None]
    starts_at: float = field(default_factory=time.monotonic)

    @property
    def age(self) -> float:
        return time.monotonic() - self.starts_at

    @property
    def status(self) -> Status | None:
        return self.task.status

    @property
    def progress_text(self) -> str:
        status = self.status
        doing = f"{status.node.strip()} {status.share:.0%}" if status else "Starting"
        return f"{doing}, Esc to cancel"


def may_leave_main(graph: Graph) -> bool:
    """A user's stage may use bpy."""
    graphs = (graph, *graph.groups.values())
    return all(node.stage.is_built_in() for each in graphs for node in each.nodes.values())


def advance(state: activity.Activity, owner: Any, seconds: float = math.inf) -> None:
    """Waits for the job for up to this long. On an error or a cancel, the old geometry stays."""
    if (job := state.job) and job.task.advance(seconds):
        state.job = None
        try:
            with activity.own_writes():
                job.deliver(owner, job.task)
        except GraphError as error:
            state.error = error
