"""The attributes that the Stems and Branch stages leave on the wood that they make."""

# One more than its level, so that other wood has 0. Orders and limbs follow it.
LEVEL = "stem_level"
# What a stem's random numbers are drawn by. Unlike an id, it stays when other stems change.
KEY = "stem_key"
SIDE = "stem_side"  # see csrc/core/levels/seats.h
IS_NEWEST = "stem_is_newest"
RING = "stem_ring"  # how far a joint or a scar darkens it
VARIANT = "stem_variant"  # which of several plants it is, for Copy to pick among

# Wood that grows on from these stems is not a part of them.
NOT_INHERITED = frozenset([LEVEL, KEY, SIDE, IS_NEWEST, RING])
