"""Passages of reviews, grouped by meaning into named topics. It works on plain arrays."""
