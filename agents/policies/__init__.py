"""Learned policies as NumPy plays them. Nothing here imports torch."""
