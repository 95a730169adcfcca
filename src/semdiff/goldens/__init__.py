"""Golden files: recording, comparison, review and pruning."""
