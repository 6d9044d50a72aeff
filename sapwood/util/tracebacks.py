"""Says where in a user's code an error came from."""

import inspect
import traceback
from collections.abc import Callable
from pathlib import PurePath


def fault_in(file: str, error: Exception, line: int | None = None) -> str:
    """With the last line of that file that ran, or else `line`. A ValueError is a message, and so
    needs no type before it."""
    frames = traceback.extract_tb(error.__traceback__)
    line = next((each.lineno for each in reversed(frames) if each.filename == file), line)
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename == file:
        line, text = error.lineno, error.msg
    text = text if type(error) is ValueError else f"{type(error).__name__}: {text}"
    return f"{text} ({PurePath(file).name}{f', line {line}' if line else ''})"


def fault_of(function: Callable[..., object], error: Exception) -> str:
    code = inspect.unwrap(function).__code__
    return fault_in(code.co_filename, error, code.co_firstlineno)
