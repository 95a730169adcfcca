"""Scores aligned claims with the NLI models."""
