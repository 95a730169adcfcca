"""Reads and writes files, JSON, YAML and tables, and selects values by JSONPath."""
