"""Makes results read-only, so that no stage can change what a cache or another stage holds."""

import weakref
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, NoReturn, TypeVar

import numpy as np

Owner = TypeVar("Owner")
Measure = TypeVar("Measure")


class _FrozenDict(dict[Any, Any]):
    """Unlike a mapping proxy, it can be copied and pickled."""

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError("A cooked result is read-only: use with_attribute to get a changed copy")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


# Most of a result is shared with the one before it, and is not looked through again.
_done: weakref.WeakSet[Any] = weakref.WeakSet()


def frozen(value: Any) -> Any:
    """Dataclasses are frozen in place. Arrays become views, so their owners can still write."""
    if isinstance(value, np.ndarray):
        if value.flags.writeable:
            value = value.view()
            value.flags.writeable = False
    elif type(value) is dict:
        value = _FrozenDict({key: frozen(each) for key, each in value.items()})
    elif hasattr(value, "__dataclass_fields__") and value not in _done:
        _done.add(value)
        # A copy, since another thread may be caching a measure of the same source mesh.
        vars(value).update({name: frozen(each) for name, each in vars(value).copy().items()})
    return value


def cached_measure(compute: Callable[[Owner], Measure]) -> "cached_property[Measure]":
    """A cached property that is read-only if its owner's `positions` are."""

    @wraps(compute)
    def guarded(owner: Any) -> Measure:
        return compute(owner) if owner.positions.flags.writeable else frozen(compute(owner))

    return cached_property(guarded)
