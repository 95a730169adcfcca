"""The turn model, the parsers of message formats, and the files that store turns."""
