"""The Direct category of the Add menu."""
