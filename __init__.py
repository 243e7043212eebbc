"""Three deduction games as Gymnasium environments."""
