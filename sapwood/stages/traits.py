"""What a stage is to the tools around a graph, which ask for traits and not for stages."""

from enum import Enum, auto


class Trait(Enum):
    SOURCE = auto()  # gets the object that the plant fills, as `context.source`
    PICKS = auto()  # gets picked objects as `context.source`, read as its `role` says
    ROOT = auto()  # its `position` follows a handle in the viewport
    SEVERAL_ROOTS = auto()  # may give several plants, which can be split apart
    SCATTER = auto()  # the Scatter button shows its result
    FILLS_VOLUME = auto()  # the source that feeds it turns to wireframe
    FRESH_EACH_LOOP = auto()  # its `seed` moves on whenever a keyed Growth starts over
    GROWER = auto()  # makes wood; obstacles act after the last one
    ARRANGES = auto()  # sets children on its input, so its fields can read `along`
    COVERS = auto()  # stands plants on its source, so its graph keeps its true size
    AVOIDS_OBSTACLES = auto()  # a grower that goes round those that its roots carry
    AGES = auto()  # a grower whose `age` and `neighbours` a variation or a forest can set
    GROWS_TO_SIZE = auto()  # a grower that suits any source, so its graph keeps its true size
    CLINGS = auto()  # grows over its source, from a root at its foot
    TAKES_SEVERAL = auto()  # a new plant takes all the selected objects as its source
    CONFINES = auto()  # keeps the plant inside its source
    GROWS_FREE = auto()  # a SOURCE that has no crown of its own
    LEAVES = auto()  # its panel offers the artist's own leaf objects
    BLOSSOM = auto()  # the same, for these layers
    FRUIT = auto()
    LITTER = auto()
    STRANDS = auto()  # makes a close-up surface, which needs the newer built-in materials
    USES_GROUND = auto()  # the panel offers to pick a ground
    FACES_CAMERA = auto()  # its leaves need the scene's camera
    BARK_COLOR = auto()  # its `trunk_color` colours the wood in solid shading
    BOUND = auto()  # a SOURCE whose deformation the plant follows
    GROUP = auto()  # cooks another graph; only Group has it
    GROUP_INPUT = auto()  # these two give a group its sockets
    GROUP_OUTPUT = auto()
    OUTPUT = auto()  # ends the graph; only for subclasses of Output


# The add-on looks for these only in a plant's own graph, so they stay out of groups.
TIED_TO_THE_SCENE = (Trait.SOURCE, Trait.PICKS, Trait.ROOT, Trait.OUTPUT)

# The parameters that a stage with the trait must have.
REQUIRED = {
    Trait.PICKS: ("role",),
    Trait.ROOT: ("position",),
    Trait.FRESH_EACH_LOOP: ("seed",),
    Trait.AGES: ("age", "neighbours"),
    Trait.GROWS_TO_SIZE: ("metre", "stems"),
    Trait.BARK_COLOR: ("trunk_color",),
    Trait.OUTPUT: ("form", "welded", "triangles", "sides", "leaves"),
}
