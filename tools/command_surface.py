"""Describes the command's flags, so that a release can be pinned and compared."""

import argparse
from typing import Any

from sapwood.cli.arguments import parser


def command_surface() -> dict[str, Any]:
    """From "command flag" to its default and its choices."""
    main = parser()
    (commands,) = (each for each in main._actions if isinstance(each, argparse._SubParsersAction))
    return {
        f"{command} {flag}".strip(): [repr(action.default), sorted(action.choices or ())]
        for command, own in {"": main, **commands.choices}.items()
        for action in own._actions
        for flag in action.option_strings or [action.dest]
    }
