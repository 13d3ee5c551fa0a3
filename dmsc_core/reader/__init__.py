"""A chat model of the user's choice, which proposes statements and judges reviews."""
