"""Writes JSON values as YAML that produces small diffs, and parses alike in YAML 1.1 and 1.2."""

import io
import re
from decimal import Decimal
from typing import Any

from ruamel.yaml import YAML, ScalarNode
from ruamel.yaml.representer import SafeRepresenter
from ruamel.yaml.resolver import VersionedResolver

_STRING_TAG = "tag:yaml.org,2002:str"
_YAML_1_1_RESOLVER = VersionedResolver(version=(1, 1))
# Git, an editor or a parser would alter or hide these characters unless they are escaped.
_UNSAFE_CHARACTER = re.compile(
    r"[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]"
)


class _JsonRepresenter(SafeRepresenter):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> ScalarNode:
        return self.represent_scalar(_STRING_TAG, text, _select_scalar_style(text))

    def represent_number(self, number: float | Decimal) -> ScalarNode:
        if not Decimal(number).is_finite():
            return self.represent_float(float(number))
        mantissa, separator, exponent = str(number).lower().partition("e")
        if "." not in mantissa:  # YAML 1.1 requires a decimal point in a float
            mantissa += ".0"
        return self.represent_scalar("tag:yaml.org,2002:float", mantissa + separator + exponent)


_JsonRepresenter.add_representer(str, _JsonRepresenter.represent_text)
_JsonRepresenter.add_multi_representer(str, lambda self, text: self.represent_text(str(text)))
_JsonRepresenter.add_multi_representer(list, _JsonRepresenter.represent_list)
_JsonRepresenter.add_representer(float, _JsonRepresenter.represent_number)
_JsonRepresenter.add_representer(Decimal, _JsonRepresenter.represent_number)


def format_yaml(value: Any) -> str:
    """Return `value` as YAML, unsorted and unwrapped, so that one change affects one line."""
    writer = YAML(typ="safe", pure=True)
    writer.Representer = _JsonRepresenter
    writer.default_flow_style = False
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.width = 2**31
    stream = io.StringIO()
    writer.dump(value, stream)
    return stream.getvalue()


def _select_scalar_style(text: str) -> str | None:
    """Return `|` for a block scalar, `"` for double quotes, or None for the emitter's default."""
    if _UNSAFE_CHARACTER.search(text):
        return '"'
    if "\n" in text:
        # libyaml cannot detect the indentation of a block scalar that starts with a tab.
        return "|" if text.strip() and not text.lstrip(" \n").startswith("\t") else '"'
    if _YAML_1_1_RESOLVER.resolve(ScalarNode, text, (True, False)) != _STRING_TAG:
        return '"'
    return None
