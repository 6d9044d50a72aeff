"""The docs' pages, and the examples in them."""

import re
from pathlib import Path

PROJECT = Path(__file__).parents[1]
PAGES = [*sorted(PROJECT.glob("*.md")), *sorted(PROJECT.glob("docs/*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


def needs_blender(page):
    return any("bpy" in each for each in examples(page, "python"))
