import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff.text.latex import convert_latex


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"$\frac{x+1}{2}$", "(x + 1)/2"),
        (r"$\frac{1}{2}x$", "(1/2)x"),
        (r"$2\frac{1}{2}$", "2 1/2"),
        (r"$\left(\frac{a}{b}\right)^{2}$", "(a/b)^2"),
        (r"\(\sqrt{b^2-4ac}\)", "√(b^2 - 4ac)"),
        (r"$x \le -3$", "x ≤ -3"),
        (r"$12% + 5\%$", "12% + 5%"),
        (r"$\$1{,}200$", "$1,200"),
        (r"$9.8\,\text{kg}$", "9.8 kg"),
        (r"\boxed{7}", "7"),
    ],
)
def test_formula_becomes_plain_notation(source, text):
    assert convert_latex(source) == text


@pytest.mark.parametrize(
    "text",
    ["$5 to $9", "$5-$9", "$HOME/$USER", "5$ or 9$", r"`$\frac{1}{2}$`", r"$\unknown{x}$", "$x^$"],
)
def test_other_text_is_unchanged(text):
    assert convert_latex(text) == text


@given(st.lists(st.sampled_from([*"{}^_&%x ", r"\frac", r"\sqrt", r"\left(", r"\\", r"\text"])))
def test_conversion_drops_no_operand(fragments):
    assert "77" in convert_latex(f"$y {''.join(fragments)} + 77$")
