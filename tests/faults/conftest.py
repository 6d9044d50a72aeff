import faulthandler
import os
import resource
import sys
import warnings
from pathlib import Path

import pytest

_SECONDS, _BYTES = 120, 4 << 30


@pytest.fixture(autouse=True)
def caps():
    """A hang ends the run, and greed is a MemoryError. AddressSanitizer has its own cap."""
    old = resource.getrlimit(resource.RLIMIT_AS)
    if "ASAN_OPTIONS" not in os.environ:
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + _BYTES, old[1]))
    faulthandler.dump_traceback_later(_SECONDS, exit=True, file=sys.__stderr__)
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        yield
    faulthandler.cancel_dump_traceback_later()
    resource.setrlimit(resource.RLIMIT_AS, old)
