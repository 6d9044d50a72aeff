"""Limbs as damped beams in gusts. docs/wind.md has the model."""
