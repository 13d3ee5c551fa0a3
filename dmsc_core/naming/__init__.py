"""Choosing aspects: the catalogue's, those suggested for a file, and what a list finds there."""
