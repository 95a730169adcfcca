"""The report model, one builder for each command, and one renderer for each format."""
