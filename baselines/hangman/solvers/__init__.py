"""The searches behind the exact guessers: plans, action values and the equilibrium."""
