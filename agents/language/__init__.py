"""A language model as a player, and its server."""
