import pytest

from tools import studio


def pytest_addoption(parser):
    parser.addoption("--half", type=int, choices=(0, 1), help="run every second test, from this")


def pytest_collection_modifyitems(config, items):
    """What was released, and undo, are tested in both halves."""
    if (half := config.getoption("half")) is not None:
        items[:] = [
            item
            for index, item in enumerate(items)
            if index % 2 == half or item.path.name in ("test_release.py", "test_undo.py")
        ]


@pytest.fixture(autouse=True)
def _empty_scene_and_no_hidden_exception(capfd):
    """Blender prints an exception in a handler or a callback, and carries on."""
    studio.empty_scene()
    yield
    printed = "".join(capfd.readouterr())
    assert "Traceback" not in printed, printed
