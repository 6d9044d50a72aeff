"""The version of the format that graphs are stored in.

Format 2 added fields, groups, named outputs and stages from other packages. Its .blend keeps
leaves apart from its curves; the add-on's migrations.py converts those of format 1.
The JSON of format 1 is valid as format 2.
"""

from .graph import GraphError

FORMAT_VERSION = 2


def check_version(version: int) -> None:
    if version > FORMAT_VERSION:
        raise GraphError(
            f"This graph has format {version}, and this Sapwood reads up to {FORMAT_VERSION}: "
            "update Sapwood to use it"
        )
