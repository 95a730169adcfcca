"""The response metrics in the report of `semdiff compare`."""

from hypothesis import strategies as st

TEXT_FRAGMENTS = st.sampled_from(
    ["Sure", "!", ". ", "Here is", ":", "\n", "# ", "**", "```", "[", "1", "]", "字"]
)


def test_behaviour_table_shows_metric_changes(compare_cases, run_command):
    def build_run(**outputs):
        return {name: [{"output": output, "passed": True}] for name, output in outputs.items()}

    verbose_output = "Sure! Here are the steps:\n\n## Steps\nPay now."
    report = compare_cases(
        build_run(a='{"a": 1}', b="Pay now."),
        build_run(a="I can't help with that.", b=verbose_output),
    )
    assert [list(means.values()) for means in report["behaviour"].values()] == [
        [2, 0, 0, 0, 0.5],
        [7, 2.5, 0.5, 0.5, 0],
    ]
    assert "Newly refused: a" in report["notes_text"]
    lines = run_command("compare", "baseline.jsonl", "candidate.jsonl").stdout.split("\n")
    assert ["words", "2.0", "7.0", "+5.0"] in [line.split() for line in lines]
