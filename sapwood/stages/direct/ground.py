"""The Ground stage."""

from ...geometry import Mesh
from ...skeleton import Skeleton
from ...skeleton.rebuilding import with_settings
from ..declaration import Context, Input, Kind, Stage


class Ground(Stage):
    """Tells the Buttresses and Litter after it what the plant stands on. The crown is unchanged."""

    category = "Direct"
    inputs = (Input("skeleton", Kind.SKELETON), Input("ground", Kind.MESH))

    def run(self, context: Context, skeleton: Skeleton, ground: Mesh) -> Skeleton:
        return with_settings(skeleton, ground=ground) if len(ground.triangles) else skeleton
