"""The models that grow wood."""
