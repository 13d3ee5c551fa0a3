"""The Keywords page."""
