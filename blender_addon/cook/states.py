"""The states of a plant or a forest, and what each event does in each."""

from enum import Enum, auto


class State(Enum):
    WAITING = auto()  # something has changed, and only a plan can tell whether that matters
    COOKING = auto()
    OVERTAKEN = auto()  # cooking, and changed again since
    RESTING = auto()  # a follow-up, such as a mesh output, is due once the sliders are still
    FINISHING = auto()  # making that follow-up
    # The rest are outcomes, in which nothing happens until the next event.
    CURRENT = auto()
    FROZEN = auto()
    PAUSED = auto()  # out of date, with Auto Update off
    EDITING = auto()  # out of date, until it leaves Edit Mode
    CANCELLED = auto()
    FAILED = auto()


class Event(Enum):
    CHANGE = auto()  # of a value, or of something that the graph reads
    UNDO = auto()
    CANCEL = auto()
    START = auto()  # of a job
    POSTPONE = auto()  # a follow-up is due
    SETTLE = auto()  # nothing is left to do


# As a target: the outcome of the last plan or cook.
OUTCOME = None
_Row = dict[Event, State | None]
_FROM_REST: _Row = {
    Event.CHANGE: State.WAITING,
    Event.UNDO: State.WAITING,
    Event.POSTPONE: State.RESTING,
}
_FROM_WORK = {**_FROM_REST, Event.SETTLE: OUTCOME}
_FROM_COOK = {**_FROM_WORK, Event.CANCEL: State.RESTING}

# An event that is not listed leaves the state as it is.
TRANSITIONS: dict[State, _Row] = {
    State.WAITING: {**_FROM_COOK, Event.START: State.COOKING},
    State.COOKING: {**_FROM_COOK, Event.CHANGE: State.OVERTAKEN},
    State.OVERTAKEN: {**_FROM_COOK, Event.CHANGE: State.OVERTAKEN, Event.START: State.COOKING},
    State.RESTING: {**_FROM_WORK, Event.START: State.FINISHING},
    State.FINISHING: _FROM_WORK,
    State.CURRENT: _FROM_REST,
    State.FROZEN: _FROM_REST,
    State.PAUSED: _FROM_REST,
    State.EDITING: {Event.CHANGE: State.WAITING, Event.UNDO: State.WAITING},
    State.CANCELLED: _FROM_REST,
    State.FAILED: _FROM_REST,
}

# The plant may not be the one that its values describe.
BEHIND = frozenset({State.WAITING, State.COOKING, State.OVERTAKEN})
RUNNING = frozenset({State.COOKING, State.OVERTAKEN, State.FINISHING})
BUSY = BEHIND | {State.RESTING, State.FINISHING}
