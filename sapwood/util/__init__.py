"""Arrays, argument checks, seeded randomness and stepwise work."""
