"""Training policies. Only `config` and `run` can be imported without the train extra."""
