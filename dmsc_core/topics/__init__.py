"""Topics: statements, and the passages of reviews that say them. It works on plain arrays."""
