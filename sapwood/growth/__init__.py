"""The models that grow wood."""

from .colonization import (
    DEFAULT_MAX_ITERATIONS,
    DEFAULT_MAX_NODES,
    FIRST_WAVE,
    MAX_WAVES,
    Grower,
    Progress,
    auto_step,
    grow,
    refuse_a_slip,
    wave_table,
)

__all__ = [
    "DEFAULT_MAX_ITERATIONS",
    "DEFAULT_MAX_NODES",
    "FIRST_WAVE",
    "MAX_WAVES",
    "Grower",
    "Progress",
    "auto_step",
    "grow",
    "refuse_a_slip",
    "wave_table",
]
