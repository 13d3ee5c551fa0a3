"""A rating for each aspect of a review, with its attention and uncertainty (FEDAR and LEAD)."""
