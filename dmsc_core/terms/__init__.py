"""The terms in a text, the sentiment toward each (PW-MHA), and their themes."""
