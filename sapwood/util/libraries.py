"""The libraries that only some features need."""

import importlib
from typing import Any


def library(name: str, extra: str = "files") -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise ValueError(
            f'This needs {error.name}: run pip install ".[{extra}]" in Sapwood\'s folder'
        ) from None
