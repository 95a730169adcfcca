"""Suites: running their cases against a target, and comparing the resulting runs."""
