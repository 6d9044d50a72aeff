"""Copies of a plant for other programs: meshes, game assets and film caches."""
