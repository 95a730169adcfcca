"""Hypothesis strategies for values that stress a file format."""

from hypothesis import strategies as st

_FRAGMENTS = [
    *("no", "Yes", "on", "y", "null", "~", "1e3", "0x1F", "012", "1_000", "12:30", "2027-01-04"),
    *(".inf", "=", "<<", "---", "...", "<<<<<<< ", "- ", ": ", " #", "? ", "|", ">", "&a", "*a"),
    *(
        " ",
        "  ",
        "\t",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        "\u2028",
        "\x85",
        "\xa0",
        "\ufeff",
        "\0",
        "\x1b",
    ),
    *("'", '"', "\\", "[", "{", "%", "!", "word", "👩‍🔬", "é", "語", "\ud800", "long " * 40),
]
TEXTS = st.lists(st.sampled_from(_FRAGMENTS), max_size=6).map("".join) | st.text(max_size=8)
JSON_VALUES = st.recursive(
    TEXTS | st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4),
    max_leaves=12,
)
