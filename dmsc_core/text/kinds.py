"""The kinds of passage that the model `general` tells apart."""

PASSAGE_KINDS = ("problem", "request", "praise", "other", "displeased", "pleased", "advertising")
"""`displeased` and `pleased` are verdicts that give no reason, such as "Never again"."""
NEGATIVE_KINDS, POSITIVE_KINDS = ("problem", "displeased"), ("praise", "pleased")
