import pytest

from tools import studio


@pytest.fixture(autouse=True)
def _empty_scene_and_no_hidden_exception(capfd):
    """Blender prints an exception in a handler or a callback, and carries on."""
    studio.empty_scene()
    yield
    printed = "".join(capfd.readouterr())
    assert "Traceback" not in printed, printed
