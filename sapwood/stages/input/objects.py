"""The Objects stage."""

from ...geometry import Mesh
from .. import parameters as p
from ..declaration import Context, Kind, Stage
from ..traits import Trait


class Objects(Stage):
    """An object of the scene, or a collection. With neither, the node after it does nothing."""

    category = "Input"
    traits = (Trait.PICKS,)
    inputs = ()
    output = Kind.MESH

    role: str = p.choice(
        "Role",
        "What the objects are for, which decides what is read from them",
        {
            "OBSTACLES": "Their faces. What has none is skipped",
            "CUTTERS": "Their faces. What has none is skipped",
            "GUIDES": "Their curves and loose edges",
            "ROOTS": "An object's faces, curves or points; or the origins in a collection",
            "GROUND": "Their faces. What has none is skipped",
            "FIELD": "For a field or a force: their faces, curves or points, or an Empty's place",
            "CURVES": "Their curves and loose edges, with radii and attributes",
        },
    )

    def run(self, context: Context) -> Mesh:
        return context.source or Mesh.empty()
