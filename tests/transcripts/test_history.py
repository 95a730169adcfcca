"""Separation of a request's new turns from the history that it resends."""

from semdiff.messages.turns import Turn
from semdiff.transcripts.history import HistoryTracker


def test_turn_that_is_resent_without_its_reasoning_is_not_new():
    tracker = HistoryTracker()
    tracker.add_turn(Turn("user", "A long question"))
    tracker.add_turn(Turn("assistant", "<think>Hm.</think>\nYes."))
    request = [Turn("user", "A summary"), Turn("assistant", "Yes."), Turn("user", "Why?")]
    assert tracker.find_new_turns(request) == request[-1:]
