"""What every game shares: its description, the engine's contract, and the API shells."""
