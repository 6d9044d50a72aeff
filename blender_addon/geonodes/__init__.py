"""The Geometry Nodes modifiers that skin and move a plant."""
