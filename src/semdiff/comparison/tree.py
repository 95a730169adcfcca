"""Traverses two values in parallel, and applies the policy's mode to each field."""

import json
from collections import Counter
from functools import partial
from itertools import zip_longest
from typing import Any

from semdiff.cascade.layer import EXACT_LAYER_NAMES, NLI, SIMILARITY_LAYER_NAMES
from semdiff.cascade.pair import CascadeOptions
from semdiff.cascade.plan import Plan, map_findings
from semdiff.comparison.answers import AnswerPair, extract_answers
from semdiff.comparison.expectation import Expectation
from semdiff.comparison.layers import get_layer_name
from semdiff.comparison.nodes import Node, get_child_mode
from semdiff.comparison.options import Options
from semdiff.comparison.policy import TEXT_MODES, ResolvedPolicy, check_rules_used
from semdiff.comparison.unordered import plan_matching
from semdiff.decisions import ABSENT, Decision, Difference, Kind
from semdiff.errors import SemdiffError
from semdiff.io.jsonpath import KeyPath, format_path
from semdiff.io.objects import SetItems
from semdiff.io.values import (
    InvalidJson,
    are_equal_decimals,
    are_equal_objects,
    get_json_type,
    get_scalar_key,
    parse_json_sides,
    to_builtin_types,
)
from semdiff.reasoning import split_reasoning
from semdiff.redaction import RedactedObject

_MAX_LIST_EDITS = 10_000  # aligning more takes quadratic time, and does not help a reader
_WAIVED_MODES = ("free", "present")


class TreeComparator:
    """Plans the comparison of two values, which it redacts first.

    Attributes:
        used_rules: The policy rules that match a field on either side.
    """

    def __init__(
        self,
        expected: Any,
        actual: Any,
        options: Options,
        prefix: KeyPath = (),
        *,
        is_reasoning_removed: bool = False,
    ) -> None:
        """Prepare both values.

        Args:
            prefix: The path of both values within an enclosing comparison.
            is_reasoning_removed: Whether the caller has removed the values' leading reasoning.
        """
        self._options, self._prefix = options, prefix
        expected, actual = to_builtin_types(expected), to_builtin_types(actual)
        if is_reasoning_removed or isinstance(expected, Expectation):  # it has its own comparator
            self._answers = AnswerPair(expected, actual)
        else:
            self._answers = extract_answers(*map(self._redact_reasoning, (expected, actual)))
        sides = parse_json_sides(
            self._answers.expected,
            self._answers.actual,
            expects_bare_json=options.expects_bare_json,
        )
        self._expected, self._actual = (
            Node((), document, ResolvedPolicy(options.rules, document))
            for document in (options.redaction.redact_value(side, path=prefix) for side in sides)
        )
        self.used_rules = self._expected.policy.used_rules | self._actual.policy.used_rules

    def create_plan(self) -> Plan:
        """Decide every field that needs no model, and return a pending step for each other."""
        mode = "equivalent" if isinstance(self._expected.value, str) else "identical"
        if self._answers.lacks_reference and self._expected.get_mode(mode) not in _WAIVED_MODES:
            plan = self._reject_reference(self._expected, self._actual, mode)
        else:
            plan = self._compare_nodes(self._expected, self._actual, mode)
        return _annotate_plan(plan, self._answers)

    def is_identical(self) -> bool:
        expected, actual = (
            node.compute_fingerprint("identical") for node in (self._expected, self._actual)
        )
        return expected == actual

    def _redact_reasoning(self, value: Any) -> Any:
        """Redact a reply that has reasoning before it is split, exactly as a stored reply is."""
        if isinstance(value, str) and split_reasoning(value).reasoning:
            return self._options.redaction.redact_value(value, path=self._prefix)
        return value

    def _compare_nodes(self, expected: Node, actual: Node, inherited_mode: str) -> Plan:
        mode = (actual if expected.value is ABSENT else expected).get_mode(inherited_mode)
        expected_type, actual_type = get_json_type(expected.value), get_json_type(actual.value)
        if mode == "unordered" and expected_type in ("object", "string", "number", "boolean"):
            path = self._format_path(expected)
            raise SemdiffError(f"'unordered' needs a list, but {path} is not one.")
        if expected_type == actual_type == "absent":
            return []
        is_waived = mode == "free" or (mode == "present" and expected_type == actual_type)
        if is_waived and not (expected.has_descendant_rules or actual.has_descendant_rules):
            return [self._accept_field(expected, actual, mode)]
        child_mode = get_child_mode(mode, inherited_mode)
        plan: Plan = []
        if is_waived or expected_type == actual_type == "object":
            for key in dict.fromkeys([*expected.keys, *actual.keys]):
                plan += self._compare_nodes(
                    expected.get_child(key), actual.get_child(key), child_mode
                )
        elif expected_type == actual_type == "array":
            plan = self._compare_lists(expected, actual, mode, child_mode)
        else:
            return self._compare_leaves(expected, actual, mode)
        return plan or [self._accept_field(expected, actual, mode)]

    def _compare_lists(self, expected: Node, actual: Node, mode: str, child_mode: str) -> Plan:
        expected_items, actual_items = (
            [node.get_child(index) for index in node.keys] for node in (expected, actual)
        )
        if mode == "unordered" or SetItems in (type(expected.value), type(actual.value)):
            compare_items = partial(self._compare_nodes, inherited_mode=child_mode)
            return plan_matching(expected_items, actual_items, child_mode, compare_items)
        plan: Plan = []
        for expected_item, actual_item in _align_items(expected_items, actual_items, child_mode):
            plan += self._compare_nodes(expected_item, actual_item, child_mode)
        difference_count = sum(isinstance(step, Difference) for step in plan)
        if difference_count > 1 and _is_permutation(expected_items, actual_items, child_mode):
            reason = "the items are in another order"
            return [self._reject_field(expected, actual, mode, "reordered", reason, "unordered")]
        return plan

    def _compare_leaves(self, expected: Node, actual: Node, mode: str) -> Plan:
        expected_value, actual_value = _unwrap_value(expected.value), _unwrap_value(actual.value)
        expected_type, actual_type = get_json_type(expected_value), get_json_type(actual_value)
        reject = partial(self._reject_field, expected, actual, mode)
        if isinstance(actual_value, InvalidJson):
            reply = actual.with_value(actual_value.text)
            return [self._reject_field(expected, reply, mode, "changed", actual_value.reason)]
        if actual_value is ABSENT:
            return [reject("dropped", "it is missing", "free")]
        if expected_value is ABSENT:
            return [reject("added", "it was not expected", "free")]
        if isinstance(expected_value, Expectation):
            options = expected_value.merge_options(self._options)
            prefix = (*self._prefix, *expected.path)
            comparator = TreeComparator(expected_value.expected, actual_value, options, prefix)
            check_rules_used(options.rules, comparator.used_rules)
            return comparator.create_plan()
        if expected_type is None or actual_type is None:
            is_same = are_equal_objects(expected_value, actual_value)
        elif are_equal_decimals(expected_value, actual_value):
            is_same = True
        elif expected_type != actual_type:
            reason = f"the type changed from {expected_type} to {actual_type}"
            return [reject("changed", reason, "free")]
        elif expected_type != "string":
            is_same = get_scalar_key(expected_value) == get_scalar_key(actual_value)
        elif mode in TEXT_MODES:
            return self._compare_replies(expected, actual, mode)
        else:
            is_same = expected_value == actual_value
        if is_same:
            return [self._accept_field(expected, actual, mode)]
        relaxed_mode = {"string": "equivalent", None: None}.get(expected_type, "present")
        return [reject("changed", "the value changed", relaxed_mode)]

    def _compare_replies(self, expected: Node, actual: Node, mode: str) -> Plan:
        """Compare two prose fields without their reasoning."""
        if not expected.path:  # the constructor has removed it
            return self._compare_texts(expected, actual, mode)
        answers = extract_answers(expected.value, actual.value)
        compare = self._reject_reference if answers.lacks_reference else self._compare_texts
        plan = compare(
            expected.with_value(answers.expected), actual.with_value(answers.actual), mode
        )
        return _annotate_plan(plan, answers)

    def _compare_texts(self, expected: Node, actual: Node, mode: str) -> Plan:
        expected_value, actual_value = parse_json_sides(expected.value, actual.value)
        if not isinstance(expected_value, str):  # JSON within a string is data, never prose
            return self._compare_nodes(
                expected.with_value(expected_value), actual.with_value(actual_value), mode
            )
        options, path = self._options, self._format_path(expected)
        names = tuple(map(get_layer_name, options.layers))
        if mode != "equivalent" and names[-1] in SIMILARITY_LAYER_NAMES:
            raise SemdiffError(
                f"The {names[-1]} layer can decide only 'equivalent', but {path} is {mode!r}. Add"
                f" {NLI!r} to the layers."
            )
        # An exact layer passes equal texts, so they need neither parsing nor its slow imports.
        if (
            names[0] in EXACT_LAYER_NAMES
            and expected_value == actual_value
            and actual_value.strip()
        ):
            return [
                Decision(
                    path=path,
                    mode=mode,
                    expected=expected_value,
                    actual=actual_value,
                    layer=names[0],
                )
            ]
        from semdiff.cascade.pipeline import create_text_pair, plan_cascade

        cascade_options = CascadeOptions(
            names, options.threshold, options.runtime, options.fail_fast
        )
        pair = create_text_pair(
            path, mode, expected_value, actual_value, options.context, cascade_options
        )
        is_remote = options.executor is not None
        return plan_cascade(pair, options.layers, options.profile, is_remote=is_remote)

    def _format_path(self, node: Node) -> str:
        return format_path((*self._prefix, *node.path))

    def _accept_field(self, expected: Node, actual: Node, mode: str) -> Decision:
        path = self._format_path(expected)
        return Decision(path=path, mode=mode, expected=expected.value, actual=actual.value)

    def _reject_reference(self, expected: Node, actual: Node, inherited_mode: str) -> Plan:
        mode = expected.get_mode(inherited_mode)
        reason = "the expected text has no answer after its reasoning"
        return [self._reject_field(expected, actual, mode, "changed", reason)]

    def _reject_field(
        self,
        expected: Node,
        actual: Node,
        mode: str,
        kind: Kind,
        reason: str,
        relaxed_mode: str | None = None,
    ) -> Difference:
        """Return a difference, with a note if `relaxed_mode` would allow it."""
        note = None
        if relaxed_mode and (expected.path or relaxed_mode != "free"):
            policy = json.dumps({format_path(expected.path): relaxed_mode}, ensure_ascii=False)
            note = f"to relax this: policy={policy}"
        return Difference(
            path=self._format_path(expected),
            mode=mode,
            kind=kind,
            reason=reason,
            expected=expected.value,
            actual=actual.value,
            note=note,
        )


def _annotate_plan(plan: Plan, answers: AnswerPair) -> Plan:
    return map_findings(plan, answers.annotate_finding) if answers.ignored else plan


def _unwrap_value(value: Any) -> Any:
    return value.value if isinstance(value, RedactedObject) else value


def _is_permutation(expected: list[Node], actual: list[Node], mode: str) -> bool:
    if len(expected) != len(actual):
        return False
    unmatched = Counter(node.compute_fingerprint(mode) for node in expected)
    for node in actual:
        fingerprint = node.compute_fingerprint(mode)
        if not unmatched[fingerprint]:
            return False
        unmatched[fingerprint] -= 1
    return True


def _align_items(expected: list[Node], actual: list[Node], mode: str) -> list[tuple[Node, Node]]:
    """Pair the items by edit distance, so that one inserted item is one difference."""
    spans = [(0, len(expected), 0, len(actual))]
    if len(expected) != len(actual):
        from rapidfuzz.distance import Levenshtein

        hashes = [
            [hash(node.compute_fingerprint(mode)) for node in side] for side in (expected, actual)
        ]
        distance = Levenshtein.distance(*hashes, score_cutoff=_MAX_LIST_EDITS)
        if distance <= _MAX_LIST_EDITS:
            spans = [
                (edit.src_start, edit.src_end, edit.dest_start, edit.dest_end)
                for edit in Levenshtein.opcodes(*hashes, score_hint=distance)
            ]
    return [
        (
            expected_item or actual_item.with_value(ABSENT),
            actual_item or expected_item.with_value(ABSENT),
        )
        for expected_start, expected_end, actual_start, actual_end in spans
        for expected_item, actual_item in zip_longest(
            expected[expected_start:expected_end], actual[actual_start:actual_end]
        )
    ]
