"""Exact rules that report differences in a text pair."""
