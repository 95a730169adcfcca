"""Policies, which assign a mode to each field by JSONPath."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from semdiff.errors import SemdiffError
from semdiff.io.jsonpath import KeyPath, find_paths, parse_jsonpath
from semdiff.io.keys import normalize_key

TEXT_MODES = ("equivalent", "covers", "consistent")
MODES = ("identical", *TEXT_MODES, "unordered", "present", "free")


class PolicyRule(NamedTuple):
    path: str
    mode: str


def parse_policy(policy: object) -> tuple[PolicyRule, ...]:
    """Return the rules of the `policy` option: None, a mode, or a mapping from JSONPath to mode.

    Raises:
        SemdiffError: If a mode or a path is invalid.
    """
    if policy is None:
        return ()
    modes = {"$": policy} if isinstance(policy, str) else policy
    if not isinstance(modes, Mapping):
        raise SemdiffError(f"policy={policy!r} must be a mode, or a mapping from JSONPath to mode.")
    for path, mode in modes.items():
        if not isinstance(mode, str) or normalize_key(mode) not in MODES:
            raise SemdiffError(f"The policy mode {mode!r} is not one of {', '.join(MODES)}.")
        if not isinstance(path, str):
            raise SemdiffError(f"The policy path {path!r} must be a string, such as '$.why'.")
        if path.strip() != "$":
            parse_jsonpath(path)
    return tuple(PolicyRule(path.strip(), normalize_key(mode)) for path, mode in modes.items())


class ResolvedPolicy:
    """The rules of a policy, resolved to the concrete paths of one document."""

    def __init__(self, rules: tuple[PolicyRule, ...], document: Any) -> None:
        self.modes: dict[KeyPath, str] = {}
        self.used_rules: set[PolicyRule] = set()
        for rule in rules:  # a later rule overrides an earlier one
            for path in find_paths(rule.path, document):
                self.modes[path] = rule.mode
                self.used_rules.add(rule)
            if rule not in self.used_rules and _ends_in_empty_list(rule.path, document):
                self.used_rules.add(rule)
        self.ancestor_paths = {path[:length] for path in self.modes for length in range(len(path))}


def check_rules_used(rules: tuple[PolicyRule, ...], used_rules: set[PolicyRule]) -> None:
    """Raise `SemdiffError` for a rule that matched nothing, unless its mode is `free`."""
    for rule in rules:
        if rule.mode != "free" and rule not in used_rules:
            raise SemdiffError(
                f"The policy path {rule.path} matches nothing on either side, so its mode"
                f" {rule.mode!r} checks nothing. Correct the path, or remove it."
            )


def _ends_in_empty_list(path: str, document: Any) -> bool:
    """`$.rows[*].why` is not a typo if `rows` is empty in this document."""
    expression = parse_jsonpath(path)
    while hasattr(expression, "left"):
        expression = expression.left
        if matches := expression.find(document):
            return all(match.value == [] for match in matches)
    return False
