"""A value at a path in one document, with the policy that applies to it."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from semdiff.comparison.policy import TEXT_MODES, ResolvedPolicy
from semdiff.decisions import ABSENT
from semdiff.io.jsonpath import KeyPath
from semdiff.io.objects import DecimalString, SetItems
from semdiff.io.values import get_json_type, get_scalar_key


class Node(NamedTuple):
    path: KeyPath
    value: Any
    policy: ResolvedPolicy

    def get_mode(self, inherited_mode: str) -> str:
        return self.policy.modes.get(self.path, inherited_mode)

    @property
    def has_descendant_rules(self) -> bool:
        return self.path in self.policy.ancestor_paths

    @property
    def keys(self) -> Iterable[Any]:
        """The keys of an object, or the indices of an array."""
        if isinstance(self.value, list):
            return range(len(self.value))
        return self.value if isinstance(self.value, dict) else ()

    def get_child(self, key: str | int) -> Node:
        value = self.value[key] if key in self.keys else ABSENT
        return Node((*self.path, key), value, self.policy)

    def with_value(self, value: Any) -> Node:
        return Node(self.path, value, self.policy)

    def compute_fingerprint(self, inherited_mode: str) -> Hashable:
        """Return a key that is equal for nodes which are identical under their policy."""
        mode = self.get_mode(inherited_mode)
        json_type = get_json_type(self.value)
        if mode in ("free", "present") and not self.has_descendant_rules:
            return None if mode == "free" else json_type
        if json_type not in ("array", "object"):
            return get_scalar_key(self.value) if json_type else id(self.value)
        child_mode = get_child_mode(mode, inherited_mode)
        children = {key: self.get_child(key).compute_fingerprint(child_mode) for key in self.keys}
        if mode == "unordered":
            return json_type, frozenset(Counter(children.values()).items())
        return json_type, frozenset(item for item in children.items() if item[1] is not None)

    def is_exact(self, inherited_mode: str) -> bool:
        """Return whether only a node with the same fingerprint can match this one."""
        mode = self.get_mode(inherited_mode)
        json_type = get_json_type(self.value)
        if json_type is None or (json_type == "string" and mode in TEXT_MODES):
            return False
        if isinstance(self.value, DecimalString | SetItems):
            return False
        child_mode = get_child_mode(mode, inherited_mode)
        return all(self.get_child(key).is_exact(child_mode) for key in self.keys)


def get_child_mode(mode: str, inherited_mode: str) -> str:
    """Return the mode that children inherit. `unordered` and `present` apply to one node only."""
    if mode == "unordered":
        return inherited_mode if inherited_mode in TEXT_MODES else "identical"
    return "free" if mode == "present" else mode
