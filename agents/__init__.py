"""Look-up by name, learned policies and training."""
