"""The systems under test: remote or in-process models, functions and recordings."""
