"""LAS and LAZ laser scans, in metres."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ..util import checks
from ..util.arrays import Doubles
from ..util.libraries import library
from .extras import parsing

# Classes of the LAS specification.
_GROUND_AND_NOISE = (2, 7, 18)
# GeoTIFF's keys for a unit and for a coordinate system: across, and up.
_KEYS = ((3076, 3072), (4099, 4096))
_METRE, _FOOT, _SURVEY_FOOT = 9001, 9002, 9003
_METRES = {_METRE: 1, _FOOT: 0.3048, _SURVEY_FOOT: 1200 / 3937}
# The projected and vertical systems in feet, from the EPSG Dataset 11.022, since a file may give
# only that code. 1-5 is a run, and 1:5 every second one of it.
_SYSTEMS = {
    _FOOT: """
        2222-2224 2251-2253 2256 2265-2266 2269-2270 2273 2280-2282 2867-2869 2896-2898 2901
        2909-2910 2913-2914 2921-2923 2992:2994 3080 3359:3361 3479:3483 3588:3590 3593 3605
        3634:3636 3644:3648 3656 3676 3679 3682 5588 5614 6128-6132 6141 6391 6405:6409 6494:6496
        6499 6515 6545:6547 6557:6561 6570 6785:6863 6868 6885:6887 7119-7127 8050-8051 8065-8068
        8228 8312:8348 8897 20050""",
    _SURVEY_FOOT: """
        2155 2194 2204 2225-2250 2254-2255 2257-2264 2267-2268 2271-2272 2274-2279 2283-2289
        2870-2895 2899-2900 2902-2908 2911-2912 2915-2920 2924-2930 2964-2968 3089:3091 3102
        3363:3365 3404 3417-3438 3441-3446 3451-3459 3485:3487 3490:3512 3515:3553 3560-3570
        3582:3586 3598:3600 3608:3632 3640:3642 3650:3654 3658:3664 3668:3674 3677 3680 3683
        3686:3692 3696:3700 3728-3739 3753-3760 3991-3992 4217 4399-4413 4418-4433 4438-4439
        4455-4457 5623-5625 5646 5654-5655 5702 6200-6202 6358-6360 6411:6413 6416:6438 6441:6479
        6484:6492 6501:6507 6510 6517:6543 6549:6555 6563:6565 6568 6572:6578 6582:6590 6593:6609
        6612:6618 6625-6627 6633 6880 6923:6925 6966 6997 7057-7070 7128 7132 7258:7370 7587-7645
        8035-8036 8052-8053 8091:8093 8096:8172 8177 8180:8182 8185 8189 8193 8197 8200:8210 8213
        8216 8220 8224:8226 8380:8384 8387 8518-8529 8531:8533 8534-8536 8538-8540 9748-9749 10481
        10516 10622 23301-23333 26729-26760 26766-26787 26791-26799 26801-26803 26811-26813
        26847-26870 32001-32003 32005-32031 32033-32058 32064-32067 32074-32077 32099 32164-32167
        32664-32667""",
}
_WKT_LENGTH = re.compile(r'\b(?:LENGTH)?UNIT\s*\[\s*"(?!deg|grad|rad)[^"]*"\s*,([^,\]]+)', re.I)


def _unit_of(system: int) -> int:
    for unit, text in _SYSTEMS.items():
        for first, mark, last in re.findall(r"(\d+)([-:]?)(\d*)", text):
            if system in range(int(first), int(last or first) + 1, 2 if mark == ":" else 1):
                return unit
    return _METRE


def _geotiff_units(record: Any) -> list[float | None]:
    keys = {key.id: key.value_offset for key in record.geo_keys if key.value_offset}
    units = [
        keys.get(unit) or (system in keys and _unit_of(keys[system])) for unit, system in _KEYS
    ]
    # GeoTIFF 1.0 has a datum or an ellipsoid in place of a vertical system, and those have no unit.
    if 4099 not in keys and (5000 < keys.get(4096, 0) < 5200 or keys.get(4096) == 32767):
        units[1] = False
    for unit in set(units) - {False, *_METRES}:
        raise ValueError(f"its unit, EPSG {unit}, is not metres or feet: project it to metres")
    return [_METRES.get(unit) for unit in units]


def _wkt_units(text: str) -> list[float | None]:
    across, _, up = re.sub(r"VERT_?CR?S\s*\[", "\0", text, count=1).partition("\0")
    # In WKT 2, the ellipsoid's and the parameters' units come before those of the axes.
    found = (_WKT_LENGTH.search(re.split(r"\bCS\[", each, maxsplit=1)[-1]) for each in (across, up))
    return [float(each[1]) if each else None for each in found]


def _metres_per_unit(header: Any) -> tuple[float, float, float]:
    """Heights with no unit of their own have that of x and y."""
    records = {type(each).__name__: each for each in (*header.vlrs, *(header.evlrs or ()))}
    keys, wkt = records.get("GeoKeyDirectoryVlr"), records.get("WktCoordinateSystemVlr")
    if wkt and (header.global_encoding.wkt or not keys):
        across, up = _wkt_units(wkt.string)
    else:
        across, up = _geotiff_units(keys) if keys else (1, 1)
    return across or 1, across or 1, up or across or 1


def read_las(path: Path) -> Doubles:
    laspy = library("laspy")
    with parsing(path), laspy.open(path) as file:
        checks.room_for(file.header.point_count, checks.MAX_POINTS, "points")
        cloud = file.read()
        if len(cloud.points) < file.header.point_count:
            raise ValueError("it is cut short")
    is_there = ~np.asarray(cloud.withheld, bool)  # the specification counts the others as deleted
    if len(is_there) and not is_there.any():
        raise ValueError("all its points are flagged as withheld: clear that flag to use them")
    is_kept = is_there & ~np.isin(cloud.classification, _GROUND_AND_NOISE)
    if 0 < (dropped := np.sum(is_there & ~is_kept)) < is_there.sum():
        warnings.warn(
            f"{dropped:,} points that are classed as ground or noise are left out", stacklevel=2
        )
    return cloud.xyz[is_kept if is_kept.any() else is_there] * _metres_per_unit(cloud.header)
