"""Aligns each changed claim with the claims of the other text that could entail it."""
