"""The By Hand category of the Add menu: what the viewport's tools store."""
