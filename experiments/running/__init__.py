"""Turning a config into cells, playing them anywhere, and keeping them safe."""
