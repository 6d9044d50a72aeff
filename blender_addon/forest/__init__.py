"""A forest: a mesh of points, whose modifier instances a few plants that are in no scene."""
