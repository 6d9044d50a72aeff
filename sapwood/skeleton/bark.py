"""The kinds of bark that the built-in material draws."""

# Saved files hold a kind's position, so only ever append.
BARK_KINDS = {
    "FURROWED": "Long, interlacing ridges, like oak or willow",
    "PLATED": "Flaking plates, like pine or spruce",
    "PAPERY": "Peeling sheets with dark scars, like birch",
    "SMOOTH": "A thin, mottled skin, like beech",
    "BANDED": "Glossy, with rough rings, like cherry",
    "FIBROUS": "Stringy, twisting strips, like old olive or cedar",
}
# The skeleton's attributes that make up `bark_look` in Blender.
LOOK = ("bark_kind", "bark_moss", "bark_lichen")
