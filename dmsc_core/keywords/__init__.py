"""Keywords ranked by attention (AKR), the tagger that finds them, and their clouds."""
