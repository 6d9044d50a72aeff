"""The Force category of the Add menu: vector fields for a grower's Tropism."""
