"""Cooks in another process, so that Blender's window stays live and Blender outlives a crash.

docs/development.md#the-worker has the reasons.
"""
