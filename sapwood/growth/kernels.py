"""The grower's inner loop is built for several instruction sets, which all give the same bits."""

from .. import _core

# In the order of the core's `sw_kernel`.
_ALL = ("portable", "avx2", "avx512", "neon")

KERNELS = tuple(name for number, name in enumerate(_ALL) if _core.can_run(number))
"""Those that this processor runs, the fastest last."""


def kernel_number(name: str) -> int:
    if name != "fastest" and name not in KERNELS:
        raise ValueError(f"kernel must be 'fastest' or one of {KERNELS}, not {name!r}")
    return _ALL.index(KERNELS[-1] if name == "fastest" else name)
