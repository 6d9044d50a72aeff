"""The Combine category of the Add menu."""
