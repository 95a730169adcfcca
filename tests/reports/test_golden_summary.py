"""The summary of goldens after a pytest run."""

from semdiff import Decision, Verdict
from semdiff.reports.builders.goldens import create_golden_result, format_golden_summary


def test_result_lists_each_scorer_unsplit():
    scorers = ["/research and development/nli@0123abc", "acme/large@4567def/int8"]
    decision = Decision(path="$", mode="equivalent", expected="", actual="", scorers=tuple(scorers))
    assert create_golden_result("passed", Verdict(decisions=(decision,)))["scorers"] == scorers


def test_custom_layers_are_listed_after_built_in_layers():
    decisions = tuple(
        Decision(path=f"$[{index}]", mode="equivalent", expected="", actual="", layer=layer)
        for index, layer in enumerate(["tone", "nli", "citations", "structural", "tone"])
    )
    result = create_golden_result("passed", Verdict(decisions=decisions))
    lines = format_golden_summary(
        [result], [], review_command="semdiff review", list_all_files=False
    )
    assert "fields decided by layer: structural 1, nli 1, citations 1, tone 2" in lines
