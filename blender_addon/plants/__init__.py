"""A plant in the scene: making it, keeping it whole, and knowing when to cook it."""
