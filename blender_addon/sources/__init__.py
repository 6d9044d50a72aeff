"""Reads the scene into arrays."""
