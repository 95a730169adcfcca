"""The file names of goldens."""

import re
from pathlib import Path, PureWindowsPath

from hypothesis import given
from hypothesis import strategies as st

from semdiff.goldens.paths import (
    build_golden_path,
    extract_function_names,
    extract_test_keys,
    get_function_name,
    get_test_keys,
)
from semdiff.redaction import Redaction
from support.strategies import TEXTS

NAMES = TEXTS | st.sampled_from(["con", "NUL.x", "..", "../../x", "a/b", "C:\\x", "x" * 5000, "a."])


@given(NAMES, st.none() | NAMES.filter(bool), st.sampled_from([(), (re.compile("[a-x]"),)]))
def test_path_is_portable_and_inside_golden_directory(test_name, golden_name, patterns):
    redaction = Redaction(patterns=patterns)
    path = build_golden_path(Path("/tests/test_bot.py"), test_name, golden_name, redaction)
    assert path.parent == Path("/tests/__goldens__/test_bot")
    assert re.fullmatch(r"[\w~\[\]-][\w.~\[\]-]{,150}\.yaml", path.name, re.ASCII)
    assert PureWindowsPath(path.name).name.split(".")[0].upper() not in ("CON", "NUL")
    assert not set(get_test_keys(test_name)).isdisjoint(extract_test_keys(path))
    assert get_function_name(test_name) in extract_function_names(path)


def test_similar_names_get_distinct_file_names():
    names = "a", "A", "a b", "a_b", "a/b", "a.b", "a?b", "é", "e\u0301", "x" * 300, "x" * 301
    test_names = ["t", "T", "t::a", *(f"t[{name}]" for name in names)]
    file_names = [
        build_golden_path(Path("m.py"), test_name, golden_name, Redaction()).name
        for test_name in test_names
        for golden_name in (None, *names)
    ]
    assert len({file_name.lower() for file_name in file_names}) == len(file_names)
