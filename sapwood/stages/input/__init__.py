"""The Input category of the Add menu."""
