"""Hand-written strategies and exact players."""
