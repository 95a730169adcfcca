"""Comparison of the parts of a turn as documents, which policy paths and `redact` paths address."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from semdiff.cascade.layer import NLI
from semdiff.cascade.plan import create_verdict_job
from semdiff.comparison.nodes import Node
from semdiff.comparison.options import Options
from semdiff.comparison.policy import TEXT_MODES, PolicyRule, ResolvedPolicy
from semdiff.comparison.tree import TreeComparator
from semdiff.inference.jobs import InferenceJob
from semdiff.io.jsonpath import extract_path_keys
from semdiff.io.values import parse_json_reply, to_builtin_types
from semdiff.messages.turns import ToolCall, Turn, interleave_results
from semdiff.redaction import Redaction
from semdiff.verdict import Verdict


def parse_json_or_text(text: str, *, allow_fence: bool = False) -> Any:
    """Return `text` parsed if it is a JSON object or array, or else unchanged.

    With `allow_fence`, the JSON may be enclosed in a Markdown code fence.
    """
    data = parse_json_reply(text, allow_fence=allow_fence)
    return data if isinstance(data, dict | list) else text


def build_arguments_document(call: ToolCall) -> dict[str, Any]:
    """Return a document with the arguments of `call` at `$.tools.NAME`."""
    return {"tools": {call.name: call.args}}


def build_result_document(call: ToolCall, result: Turn) -> dict[str, Any]:
    """Return a document with the content of `result` at `$.results.NAME`."""
    return {"results": {call.name: parse_json_or_text(result.text)}}


class TurnComparator:
    """Adapts `TreeComparator` to answers and tool data. The caller must redact all inputs.

    Only `compare_replies` removes leading reasoning. The other methods take texts without it.

    Attributes:
        rules: All policy rules of the options.
        redaction: The redaction that the caller must apply.
        runtime: The inference runtime of the options.
        has_nli: Whether the NLI layer is enabled.
        has_semantic_tool_rules: Whether calls with different fingerprints can still pass.
    """

    def __init__(self, options: Options) -> None:
        self.rules = options.rules
        self.redaction = options.redaction
        self.runtime = options.runtime
        self.has_nli = NLI in options.layers
        # A mode without a path, or `$.*`, applies to answers and must not relax tool arguments.
        tool_rules = tuple(rule for rule in options.rules if _is_tool_rule(rule))
        self.has_semantic_tool_rules = any(rule.mode in TEXT_MODES for rule in tool_rules)
        self._answer_options = replace(options, redaction=Redaction())
        self._tool_options = replace(self._answer_options, rules=tool_rules, context=None)

    def compare_answers(
        self, expected: Any, actual: str, context: str | None
    ) -> InferenceJob[Verdict]:
        """Compare answers under the policy. `context` applies only if the options have none."""
        options = replace(self._answer_options, context=self._answer_options.context or context)
        return _create_comparison_job(expected, actual, options)

    def compare_replies(self, expected: str, actual: str) -> InferenceJob[Verdict]:
        """Compare the whole texts of two steps under the policy."""
        comparator = TreeComparator(expected, actual, self._answer_options)
        return create_verdict_job(comparator.create_plan())

    def compare_tool_data(self, expected: Any, actual: Any) -> InferenceJob[Verdict]:
        """Compare documents of arguments, results or `extra` fields under the rules for them."""
        return _create_comparison_job(expected, actual, self._tool_options)

    def find_contradictions(
        self, expected: str, actual: str, context: str | None
    ) -> InferenceJob[Verdict]:
        """Compare two texts in the mode `consistent`, regardless of the policy.

        Args:
            expected: The baseline's text.
            actual: The candidate's text.
            context: The question that the texts answer, if they need it. See `select_context`.
        """
        rules = (PolicyRule("$", "consistent"),)
        options = replace(self._tool_options, rules=rules, context=context)
        return _create_comparison_job(expected, actual, options)

    def check_coverage(self, claim: str, text: str) -> InferenceJob[Verdict]:
        """Return a job whose verdict passes if `text` covers `claim`, regardless of the policy."""
        options = replace(self._tool_options, rules=(PolicyRule("$", "covers"),))
        return _create_comparison_job(claim, text, options)

    def compute_fingerprint(self, call: ToolCall) -> object:
        """Return a hashable value that is equal for calls that are identical under the policy."""
        document = to_builtin_types(build_arguments_document(call))
        node = Node((), document, ResolvedPolicy(self._tool_options.rules, document))
        return call.name, node.compute_fingerprint("identical")

    def iterate_used_rules(self, turns: Iterable[Turn]) -> Iterator[set[PolicyRule]]:
        """Yield the rules that match each document in `turns`, so the caller can stop early."""
        tool_rules = self._tool_options.rules
        for turn in turns:
            if turn.role == "assistant":
                answer = parse_json_or_text(turn.answer, allow_fence=True)
                yield ResolvedPolicy(self.rules, answer).used_rules
            for message in interleave_results([turn]):
                if message.extra:
                    yield ResolvedPolicy(tool_rules, {"extra": message.extra}).used_rules
            for call in turn.calls:
                yield ResolvedPolicy(tool_rules, build_arguments_document(call)).used_rules
                if call.result:
                    result_document = build_result_document(call, call.result)
                    yield ResolvedPolicy(tool_rules, result_document).used_rules


def _create_comparison_job(expected: Any, actual: Any, options: Options) -> InferenceJob[Verdict]:
    comparator = TreeComparator(expected, actual, options, is_reasoning_removed=True)
    return create_verdict_job(comparator.create_plan())


def _is_tool_rule(rule: PolicyRule) -> bool:
    """Return whether the path is recursive, or starts at `tools`, `results` or `extra`."""
    if rule.path.startswith("$.."):
        return True
    keys = extract_path_keys(rule.path) if rule.path != "$" else []
    return bool(keys) and not {"tools", "results", "extra"}.isdisjoint(keys[0])
