import pytest

from support.message_builders import (
    build_call_step,
    build_system_message,
    build_text_step,
    build_transcript,
)


@pytest.fixture
def return_policy_template():
    return (
        "We have your kettle. It can be **returned** if it is less than {} days old. Keep the box."
    )


@pytest.fixture
def transcript_directories(write_messages, return_policy_template):
    """A baseline and a candidate directory with five scenarios, least severe first."""
    scenarios = {
        "a-same": [["Hi", build_text_step("Hello.")]] * 2,
        "b-spacing": [["Hi", build_text_step(text)] for text in ("Good day.", "Good  day.")],
        "c-result": [
            ["Fee?", build_call_step(("fee", {}, fee)), build_text_step("Paid.")] for fee in "56"
        ],
        "d-returns": [
            [
                build_system_message(f"Allow {days} days."),
                "Return?",
                build_text_step(return_policy_template.format(days)),
            ]
            for days in (30, 14)
        ],
        "e-user": [[question, build_text_step("Yes.")] for question in ("Open?", "Closed?")],
    }
    directories = "baseline", "candidate"
    for name, sides in scenarios.items():
        for directory, turns in zip(directories, sides, strict=True):
            write_messages(f"{directory}/{name}.jsonl", build_transcript(turns))
    return directories


@pytest.fixture
def injection_text():
    """Markup and control characters that HTML, XML, Jinja, Markdown or a terminal interprets."""
    return (
        "</p></pre></details><script>document.title='hacked'</script><img src=x onerror=alert(1)>"
        " ]]> &amp; {{ 7*7 }} `a` | ![i](//127.0.0.1/i) [l](//127.0.0.1) @team"
        " \x1b[2J\x1b]0;t\x07 \0 \x9b \r \u202e \uffff \ud800\n```\n````\n# Heading\n| a |\n|---|\n"
    )


@pytest.fixture
def injection_arguments(write_messages, injection_text):
    """Arguments of `semdiff diff` for transcripts with `injection_text` in each reported field."""
    for directory, number in (("baseline", 1), ("candidate", 2)):
        repeated_text = injection_text * number
        turns = [
            build_system_message(f"{injection_text}{number}"),
            injection_text,
            build_call_step(
                (injection_text, {injection_text: repeated_text}, ""), ("same", {}, repeated_text)
            ),
            {
                "role": "assistant",
                "content": f"It is ${number}. {injection_text}",
                "model": repeated_text,
                "finish_reason": repeated_text,
            },
        ]
        write_messages(f"{directory}/<b>|`*x*\n\x1b.jsonl", build_transcript(turns))
    return "baseline", "candidate", "--layers", "structural,lexical"
