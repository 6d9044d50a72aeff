"""Writes arrays into curves, instances and meshes, and reads them back."""
