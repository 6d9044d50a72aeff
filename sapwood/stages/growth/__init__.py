"""The Growth category of the Add menu."""
