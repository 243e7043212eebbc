"""From a name, a path or code to a player. Only this runs a user's code."""
