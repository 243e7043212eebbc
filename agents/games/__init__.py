"""Each game's `learning` part."""
