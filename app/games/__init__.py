"""All that is particular to a game: a folder each, reached through its description's `play`."""
