"""Objects to arrays; arrays to Curves, modifiers and materials."""
