"""The character language model behind `bayes`, and inference over a board under it."""
