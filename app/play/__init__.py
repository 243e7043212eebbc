"""Games as a person plays them, for both the terminal and the browser."""
