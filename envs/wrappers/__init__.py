"""Other forms of the observations."""
