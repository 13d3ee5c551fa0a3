"""The Aspects page."""
