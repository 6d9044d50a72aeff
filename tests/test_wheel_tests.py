"""cibuildwheel tests a wheel in a folder that holds only what pyproject.toml lists."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.test_project import PROJECT, imports

SETTINGS = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))
WHEEL = SETTINGS["tool"]["cibuildwheel"]


def needs():
    """The project's files that the wheel's tests use, and the other packages that those import."""
    folders = re.findall(r"tests/\w+", WHEEL["test-command"])
    paths = [PROJECT / "tests" / "conftest.py"]
    paths += [path for folder in folders for path in (PROJECT / folder).glob("*.py")]
    packages, pages = set(), set()
    for path in paths:
        pages |= {
            PROJECT / "docs" / each
            for each in re.findall(r'"docs" / "(.+)"', path.read_text("utf-8"))
        }
        for name in (name for name in imports(path) if name[0] != "sapwood"):
            modules = (
                PROJECT.joinpath(*each).with_suffix(".py") for each in (name, name[:-1]) if each
            )
            paths += [each for each in modules if each.exists() and each not in paths]
            packages |= set() if (PROJECT / name[0]).is_dir() else {name[0]}
    return {*paths, *pages}, packages - sys.stdlib_module_names


def test_they_are_given_every_file_that_they_use():
    given = [PROJECT / each for each in WHEEL["test-sources"]]
    assert [path for path in needs()[0] if not any(map(path.is_relative_to, given))] == []


def test_they_are_given_every_package_that_they_import():
    project, owners = SETTINGS["project"], packages_distributions()
    wanted = [*project["dependencies"], *WHEEL["test-requires"]]
    wanted += [
        each for extra in WHEEL["test-extras"] for each in project["optional-dependencies"][extra]
    ]
    given = {re.match(r"[\w-]+", each)[0] for each in wanted}
    assert [name for name in needs()[1] if not given & set(map(str.lower, owners[name]))] == []
