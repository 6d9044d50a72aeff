"""The `sapwood` command."""

import sys
from collections.abc import Sequence

from .. import presets
from . import growing
from .arguments import parser, settings_of


def _list_presets(name: str | None) -> None:
    if name:
        print(*settings_of(presets.load(name)), sep="\n")
        return
    descriptions = presets.PRESETS | presets.EXAMPLES
    for group, identifiers in (*presets.GROUPS.items(), ("Examples", tuple(presets.EXAMPLES))):
        for identifier in identifiers:
            print(f"{identifier.lower():<17}{group:<20}{descriptions[identifier]}")


def _reason(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename2 or error.filename}: {error.strerror}"
    return "there is not enough memory" if isinstance(error, MemoryError) else str(error)


def main(words: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(words)
    try:
        if arguments.command == "presets":
            _list_presets(arguments.name)
        else:
            growing.grow(arguments)
    except (ValueError, OSError, MemoryError) as error:
        print(f"sapwood: {_reason(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nsapwood: interrupted", file=sys.stderr)
        return 130
    return 0
