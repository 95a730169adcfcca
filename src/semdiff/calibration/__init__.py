"""Derives a profile from labelled pairs."""
