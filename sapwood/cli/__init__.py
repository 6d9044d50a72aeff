"""The `sapwood` command."""

import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .. import presets
from . import fitting, growing, sites
from .arguments import parser, settings_of


def _list_presets(name: str | None) -> None:
    if name:
        print(*settings_of(presets.load(name)), sep="\n")
        return
    descriptions = presets.PRESETS | presets.EXAMPLES
    for group, identifiers in (*presets.GROUPS.items(), ("Examples", tuple(presets.EXAMPLES))):
        for identifier in identifiers:
            print(f"{identifier.lower():<19}{group:<21}{descriptions[identifier]}")
    for path, about in presets.own_files().items():
        print(f"{path.stem:<19}{'Your Own':<21}{about.description}")


def _reason(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename2 or error.filename}: {error.strerror}"
    return "there is not enough memory" if isinstance(error, MemoryError) else str(error)


def _interrupt(number: int, frame: object) -> None:
    raise KeyboardInterrupt(number)


@contextmanager
def _as_a_command() -> Iterator[None]:
    """SIGTERM cleans up as Ctrl-C does, and a warning is one line."""
    is_main = threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGTERM, _interrupt) if is_main else None
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_: print(f"sapwood: {text}", file=sys.stderr)
            yield
    finally:
        if before is not None:
            signal.signal(signal.SIGTERM, before)


def main(words: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(words)
    try:
        with _as_a_command():
            if arguments.command == "presets":
                _list_presets(arguments.name)
            elif arguments.command == "fit":
                fitting.fit(arguments)
            elif arguments.command == "site":
                sites.site(arguments)
            else:
                growing.grow(arguments)
    except (ValueError, OSError, MemoryError) as error:
        print(f"sapwood: {_reason(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as stop:
        print("\nsapwood: interrupted", file=sys.stderr)
        return 128 + int(stop.args[0] if stop.args else signal.SIGINT)
    return 0
