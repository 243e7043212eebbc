"""The searches behind the exact players, and the action values that they give."""
