"""The Field category of the Add menu."""
