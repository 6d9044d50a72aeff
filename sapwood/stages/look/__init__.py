"""The Look category of the Add menu."""
