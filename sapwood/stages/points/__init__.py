"""The Points category of the Add menu."""
