"""Runs the exact layers alone, and tells an abstention from a failure."""

from semdiff import compare


class _Abstention:
    name = "abstention"

    def evaluate(self, pair):
        return pair.reject(self.name, "the exact layers abstained")


def get_exact_outcome(expected, actual, **options):
    """Return "pass", "fail" or "abstain"."""
    verdict = compare(expected, actual, layers=["structural", "lexical", _Abstention()], **options)
    if verdict.ok:
        return "pass"
    return "abstain" if verdict.differences[0].layer == _Abstention.name else "fail"
