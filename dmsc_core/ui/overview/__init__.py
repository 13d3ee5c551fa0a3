"""The Overview page and its views."""
