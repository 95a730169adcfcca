"""Reads and writes YAML 1.2."""
