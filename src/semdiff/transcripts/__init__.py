"""Recording, replay and comparison of conversations."""
