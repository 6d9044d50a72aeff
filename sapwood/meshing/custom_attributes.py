"""Custom attributes in the few types that Blender and files hold."""

from collections.abc import Container

import numpy as np

from ..geometry import attributes
from ..geometry.attributes import Attributed, AttributeKind
from ..util.arrays import Array, rows


def _converted(values: Array, kind: AttributeKind) -> Array:
    if values.ndim == 1 or values.shape[1] == 1:
        dtype = {"f": np.float32, "b": np.bool_}.get(values.dtype.kind, np.int32)
        return values.reshape(-1).astype(dtype, copy=False)
    if kind is AttributeKind.COLOR and values.shape[1] == 3:
        values = np.pad(values, ((0, 0), (0, 1)), constant_values=1)
    return values.astype(np.float32, copy=False)


def exportable(
    owner: Attributed, elements: Array | slice, reserved: Container[str]
) -> tuple[dict[str, Array], dict[str, AttributeKind]]:
    """Those of these elements. What is not one to four numbers an element is left out."""
    found, kinds = {}, {}
    for name, values in attributes.custom(owner.attributes).items():
        if values.dtype.kind in "fiub" and values.shape[1:] in ((), (1,), (2,), (3,), (4,)):
            shown = attributes.unreserved(name, name in reserved or name.startswith("."))
            kinds[shown] = owner.kind_of(name)
            own = values[elements] if isinstance(elements, slice) else rows(values, elements)
            found[shown] = _converted(own, kinds[shown])
    return found, kinds
