"""Renders a report in each output format."""
