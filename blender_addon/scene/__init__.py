"""Reads the scene's objects as arrays, and writes arrays into datablocks."""
