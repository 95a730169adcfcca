"""Builds the report of each command."""
