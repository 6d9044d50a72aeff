"""The built-in materials."""
