"""The Shape category of the Add menu."""
