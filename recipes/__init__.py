"""The commands that made the shipped models."""
