"""Building nodes from the events of libyaml."""

from hypothesis import assume, example, given
from ruamel.yaml import YAML

from semdiff.io.yaml.composer import compose_document
from semdiff.io.yaml.writer import format_yaml
from support.strategies import JSON_VALUES


@given(JSON_VALUES.map(lambda value: format_yaml({"value": value})))
@example("base: &base {a: 0o17, b: no}\ncopy: {<<: *base, c: !!str 1}\nlist: [&x 1e3, *x, ~, '']")
def test_libyaml_matches_python_parser(text):
    assume("\\uD" not in text)  # libyaml rejects an escaped surrogate
    actual = YAML(typ="safe", pure=True).constructor.construct_document(compose_document(text))
    assert repr(actual) == repr(YAML(typ="safe", pure=True).load(text))
