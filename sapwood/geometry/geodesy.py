"""Longitude and latitude as metres on a local plane."""

import numpy as np

from ..util.arrays import Array, Doubles

# Of the WGS 84 ellipsoid: its equatorial radius, and the square of its eccentricity.
_RADIUS, _ECCENTRICITY = 6_378_137.0, 6.694379990141e-3


def _from_centre(degrees: Array) -> Doubles:
    longitude, latitude = np.radians(degrees).T
    across = _RADIUS / np.sqrt(1 - _ECCENTRICITY * np.sin(latitude) ** 2)
    level, up = across * np.cos(latitude), across * (1 - _ECCENTRICITY) * np.sin(latitude)
    return np.stack([level * np.cos(longitude), level * np.sin(longitude), up], axis=-1)


def local_metres(degrees: Array, origin: Array) -> Doubles:
    """Rows of east, north and up from the origin. Both are longitude and latitude."""
    longitude, latitude = np.radians(origin)
    up = np.append(
        np.cos(latitude) * np.array([np.cos(longitude), np.sin(longitude)]), np.sin(latitude)
    )
    east = np.array([-np.sin(longitude), np.cos(longitude), 0])
    axes = np.array([east, np.cross(up, east), up])
    return np.einsum("ij,kj->ik", _from_centre(degrees) - _from_centre(origin), axes)
