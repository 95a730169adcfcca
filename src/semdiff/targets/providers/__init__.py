"""One provider client for each kind of target."""
