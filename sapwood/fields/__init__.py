"""Values that differ from one node or point to the next, and are worked out where used."""

from .elements import Elements, elements_of
from .field import Field, FieldError

__all__ = ["Elements", "Field", "FieldError", "elements_of"]
