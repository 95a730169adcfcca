"""Compares two values field by field under a policy, and sends text fields to the cascade."""
