"""The exception for every failure that is not a verdict."""


class SemdiffError(Exception):
    """The comparison could not be made, as with invalid input or an unavailable model.

    It is not an `AssertionError`, so it cannot be mistaken for a failing verdict.
    """
