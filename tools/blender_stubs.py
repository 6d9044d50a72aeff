"""Corrects Blender's published type stubs for mypy. The Makefile installs them, and runs this."""

import re
import shutil
import sys
from pathlib import Path

_ANY_ATTRIBUTE = """    def __getattr__(self, name: str) -> typing.Any: ...
    def __setattr__(self, name: str, value: object) -> None: ...
"""
# By class: what the stubs lack. Sapwood's own properties are among that.
_MEMBERS = {
    **dict.fromkeys(
        ("Attribute", "Constraint", "Modifier", "Node", "Property", "Space"), _ANY_ATTRIBUTE
    ),
    "PackedFile": "    data: bytes\n",
    "bpy_struct": "    def __contains__(self, key: str) -> bool: ...\n",
    "ID": "    animation_data: typing.Any\n    sapwood_newest_link: int\n",
    "Object": "    sapwood: settings.SapwoodObject\n    sapwood_preset: str\n",
    "Curves": "    sapwood: settings.SapwoodCurves\n",
    "Mesh": "    sapwood_forest: typing.Any\n",
    "Scene": "    sapwood_preset: str\n    sapwood_change_all: bool\n    sapwood_outline: bool\n"
    "    sapwood_force_field: Object | None\n"
    "    cycles: typing.Any\n",
    "WindowManager": "    sapwood_overlay: bool\n",
}
_CORRECTIONS = (
    (r"^import typing\n", "import typing\nfrom blender_addon.plant import settings\n"),
    # Enums differ between versions, and many are listed without their values.
    (r"typing\.Literal\[[^\]]*\]|bpy\.stub_internal\.rna_enums\.\w+", "str"),
    # Nearly every pointer is marked as optional.
    (r"(^    \w+: \w+| -> \w+) \| None(?=:|$)", r"\1 | typing.Any"),
    (r"_GenericType\d(?=[], ])(?=.*\], (?:bool|None|str))", "typing.Any"),
    (r"^    data: \(\n +Armature[^)]*\)", "    data: typing.Any"),
    (r"^    pixels: float", "    pixels: typing.Any"),
    # What is not documented to return anything is marked as returning None.
    (r"^\) -> None:", ") -> typing.Any:"),
    (r"^(def is_job_running.*) -> None", r"\1 -> bool"),
    (
        r"(def (?:get|pop|items|keys|values|panel|get_from_context)\([^)]*\)) -> None",
        r"\1 -> typing.Any",
    ),
    (r"(def (?:user_map|temp_override)\()[^)]*\)", r"\1self, **choices: typing.Any)"),
)


def main(folder: Path) -> None:
    stubs = (folder / "bpy-stubs").rename(folder / "bpy")
    for other in (*folder.glob("*-stubs"), stubs / "ops"):
        shutil.rmtree(other)
    (stubs / "ops.pyi").write_text("import typing\ndef __getattr__(name: str) -> typing.Any: ...\n")
    for path in (stubs / each / "__init__.pyi" for each in ("types", "props", "app")):
        text = path.read_text("utf-8")
        for pattern, corrected in _CORRECTIONS:
            text = re.sub(pattern, corrected, text, flags=re.MULTILINE)
        for name, members in _MEMBERS.items():
            text = re.sub(rf"^class {name}\b[^:]*:\n", rf"\g<0>{members}", text, flags=re.MULTILINE)
        path.write_text(text, "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
