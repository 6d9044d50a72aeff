"""Takes one plant or forest through its states. A Job is the only way to put work off."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

from sapwood import GraphError
from sapwood.graph.evaluator import Report
from sapwood.stages.declaration import Value
from sapwood.worker.client import CacheProxy, Task

from .states import BEHIND, BUSY, RUNNING, TRANSITIONS, Event, State

# A slider that has been still for this long is at rest.
REST_SECONDS = 0.3
# For how long a newer change leaves a job to finish, so that a drag shows results on its way.
PATIENCE = 0.8


class Job(NamedTuple):
    stamp: str  # tells what it makes from what any other job makes
    start: Callable[[], Task[Any]]  # reads what it needs from Blender
    # Gets the owner, as it is by then, and the ended task. It must hold no Blender data, which
    # an undo may have freed. It returns an outcome if the result could not be used.
    deliver: Callable[[Any, Task[Any]], State | None]


class Subject(Protocol):
    """The cooking of a plant or a forest. A ValueError is shown to the artist."""

    @property
    def owner(self) -> object: ...

    @property
    def cook(self) -> "Cook": ...

    def plan(self, is_asked: bool) -> Job | State:
        """The job that would bring it up to date, or the outcome if none is to run."""

    def follow_up(self) -> Job | None:
        """What is still to be made from the plant as it stands."""


class _Run(NamedTuple):
    stamp: str
    task: Task[Any]
    deliver: Callable[[Any, Task[Any]], State | None]
    started_at: float


class Cook:
    """It is neither saved nor undone."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.state = self.outcome = State.CURRENT
        self.error: GraphError | None = None
        self.notice = ""  # what the artist should know of something that was done for them
        self.is_dragged = False  # whether the last job came soon after the one before
        self.cache = CacheProxy()
        # By node, from the last cook; and that cook's stamp, if it finished.
        self.reports: dict[str, Report] = {}
        self.reported = ""
        self._clock = clock
        self._run: _Run | None = None
        self._cancelled = ""  # a stamp, which must not start again by itself
        self._delivered_at = self._postponed_at = -math.inf

    @property
    def is_busy(self) -> bool:
        return self.state in BUSY

    @property
    def task(self) -> Task[Any] | None:
        return self._run.task if self._run and self.state in RUNNING else None

    @property
    def needs_plan(self) -> bool:
        if self.state is State.OVERTAKEN and self._run:
            return self._clock() > self._run.started_at + PATIENCE
        return self.state is State.WAITING

    @property
    def has_rested(self) -> bool:
        return self.state is State.RESTING and self._clock() >= self._postponed_at + REST_SECONDS

    def result(self, node: str | None = None) -> Value | None:
        """What a node gave in the last cook, by default the node that is shown."""
        return self.cache.result(self.reported, node) if self.reported else None

    def is_running(self, stamp: str) -> bool:
        return self._run is not None and self._run.stamp == stamp

    def send(self, event: Event) -> None:
        if event is Event.CANCEL and self.state in BEHIND:
            self.outcome, self._cancelled = State.CANCELLED, self._run.stamp if self._run else ""
            self._run = None
        self.state = TRANSITIONS[self.state].get(event, self.state) or self.outcome
        # A follow-up's task is kept while a change is looked at, since most turn out not to matter.
        if event is Event.UNDO or not self.is_busy:
            self._run = None
        if event is Event.POSTPONE:
            self._postponed_at = self._clock()

    @contextmanager
    def _failing(self, subject: Subject) -> Iterator[None]:
        """A fault ends in FAILED. A failed cook still gets its follow-up, and a failed follow-up
        is not tried again until the next change."""
        is_follow_up = self.state not in BEHIND
        try:
            yield
        except Exception as error:
            is_expected = isinstance(error, ValueError | MemoryError)
            reason = str(error) or "There is not enough memory"
            self.error = error if isinstance(error, GraphError) else GraphError(reason)
            self.outcome, self._run = State.FAILED, None
            is_due = is_expected and not is_follow_up and subject.follow_up()
            self.send(Event.POSTPONE if is_due else Event.SETTLE)
            if not is_expected:
                raise

    def _settle(self, subject: Subject) -> None:
        job = subject.follow_up()
        if not (job and self.is_running(job.stamp)):
            self._run = None
        self.send(Event.POSTPONE if job else Event.SETTLE)

    def _start(self, job: Job) -> None:
        if not self.is_running(job.stamp):
            self._run = None  # first, so that the worker hears of that first
            self._run = _Run(job.stamp, job.start(), job.deliver, self._clock())
        self.send(Event.START)

    def plan(self, subject: Subject, is_asked: bool = False) -> None:
        """Unless `is_asked`, Auto Update and Esc can hold it back."""
        is_soon = self.state is State.OVERTAKEN or self._clock() < self._delivered_at + REST_SECONDS
        self.send(Event.CHANGE)
        self.error = None
        with self._failing(subject):
            job = subject.plan(is_asked)
            if isinstance(job, Job) and (is_asked or job.stamp != self._cancelled):
                self.is_dragged, self._cancelled = is_soon and not is_asked, ""
                self._start(job)
                self.outcome = State.CURRENT
            else:
                self.outcome = job if isinstance(job, State) else State.CANCELLED
                self._settle(subject)

    def touch(self, subject: Subject) -> None:
        """Its geometry may have been edited, or have left Edit Mode."""
        if self.outcome is State.EDITING:
            self.send(Event.CHANGE)
        elif self.state not in BEHIND and (job := subject.follow_up()):
            is_under_way = self.state is State.FINISHING and self.is_running(job.stamp)
            if not is_under_way:
                self.send(Event.POSTPONE)

    def start_follow_up(self, subject: Subject) -> None:
        with self._failing(subject):
            if job := subject.follow_up():
                self._start(job)
            else:
                self.send(Event.SETTLE)

    def deliver(self, subject: Subject) -> None:
        """Once its task has ended."""
        run, self._run, state = self._run, None, self.state
        assert run
        with self._failing(subject):
            outcome = run.deliver(subject.owner, run.task)
            if state is not State.FINISHING:
                self.outcome, self._delivered_at = outcome or State.CURRENT, self._clock()
            self._settle(subject)
        if state is State.FINISHING:
            self._postponed_at = -math.inf  # another follow-up need not wait
        elif state is State.OVERTAKEN:
            self.send(Event.CHANGE)
