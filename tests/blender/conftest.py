import pytest

from tools import studio

# The newest Blender runs every test, and the oldest those that meet something that differs there.
WHAT_DIFFERS = {
    "test_release": "old files are read by other versioning code",
    "test_undo": "a regrown plant needs a new datablock, and undo reuses other blocks",
    "test_nothing_lost": "what is on that datablock must move to the new one",
    "test_work_is_kept": "the same, and how a library is written and read",
    "test_lifecycle": "an evaluated tree must not outlive its node types",
    "test_own_stages": "the same",
    "test_door": "handlers in a render, and where keys are stored",
    "test_skin": "modifier inputs, and the radius of Curve to Mesh",
    "test_wind": "Geometry Nodes",
    "test_skin_cache": "Geometry Nodes, and where an add-on's properties are stored",
    "test_bind": "Geometry Nodes",
    "test_sprays": "Geometry Nodes",
    "test_far_trees": "Geometry Nodes",
    "test_close_ups": "shader nodes",
    "test_pictures": "the same, and packed Images",
    "test_assets": "the exporters, baking and USD's package",
    "test_blender_exporters": "the glTF add-on, and Convert",
    "test_curves": "Grease Pencil",
    "test_sources": "how each type of object is evaluated",
    "test_groups": "which pointers the depsgraph follows",
    "test_fields": "the same",
}


def pytest_addoption(parser):
    parser.addoption("--what-differs", action="store_true", help="only what differs by Blender")


def pytest_collection_modifyitems(config, items):
    if config.getoption("what_differs"):
        items[:] = [item for item in items if item.path.stem in WHAT_DIFFERS]


@pytest.fixture(autouse=True)
def _empty_scene_and_no_hidden_exception(capfd):
    """Blender prints an exception in a handler or a callback, and carries on."""
    studio.empty_scene()
    yield
    printed = "".join(capfd.readouterr())
    assert "Traceback" not in printed, printed
