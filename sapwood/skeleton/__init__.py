"""The skeleton, and the operations that change one."""

from .skeleton import PLAIN_WOOD, Marker, Record, Skeleton, Stop

__all__ = ["PLAIN_WOOD", "Marker", "Record", "Skeleton", "Stop"]
