"""Decides whether two texts have the same meaning. `pipeline` runs the layers."""
