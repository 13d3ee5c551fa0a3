"""Pure functions from reviews and a model to results."""
