"""Choosing aspects: starter sets, names suggested from a file, and what a list finds there."""
