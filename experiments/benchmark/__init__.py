"""What `guessgym bench` measures. Every figure comes with a ratio taken in the same run."""
