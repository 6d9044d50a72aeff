"""The attributes of the wood that the wind modifier reads, and those that it gives the skin."""

BONE = "wind_bone"  # its row among the bones
ROCKING = "wind_rocking"  # by limb: the rate and the give of its sprays, and a random number

SHIFT, TURN = "wind_shift", "wind_turn"
# By limb. X and Y of a flutter are a leaf's pitch and twist, and Z is how far a spray rocks.
FLUTTER_SINE, FLUTTER_COSINE = "flutter_sine", "flutter_cosine"
PUSH = "wind_push"  # how far a spray leans, and which way
ALL = (BONE, ROCKING, SHIFT, TURN, FLUTTER_SINE, FLUTTER_COSINE, PUSH)
