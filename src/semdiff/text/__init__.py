"""Parses text into claims, entities and steps, and detects its language. Uses no neural model."""
