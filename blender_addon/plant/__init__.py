"""A plant in the scene: its objects, its graph and what it stores."""
