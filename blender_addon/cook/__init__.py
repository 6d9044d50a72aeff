"""When to cook, and in which state a plant is. It needs no bpy."""
