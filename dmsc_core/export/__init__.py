"""Results as files for other programs and people."""
