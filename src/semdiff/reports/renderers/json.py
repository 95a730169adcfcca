"""Renders a report as JSON, for other programs."""

import json
import math
from typing import Any

from semdiff.decisions import ABSENT, Decision
from semdiff.outcome import ReportItem
from semdiff.reports.model import Report


def render_json(report: Report) -> str:
    document: dict[str, Any] = {"ok": report.ok}
    if report.summary:
        document["notes"] = [finding.to_text(quote=str) for finding in report.findings]
        document |= report.summary.extra_fields
    document["items"] = list(map(_serialize_item, report.items))
    return json.dumps(document, indent=2, default=str) + "\n"


def _serialize_item(item: ReportItem) -> dict[str, Any]:
    fields: dict[str, Any] = {"id": item.id, "status": item.status}
    if item.fails_gate is not None:
        fields["fails"] = item.fails_gate
    fields |= item.extra_fields
    if item.turn_counts:
        fields["turns"] = dict(zip(("expected", "actual"), item.turn_counts, strict=True))
        fields["counts"] = item.severity_counts
        fields["under_test"] = [change._asdict() for change in item.config_changes]
    if item.details:
        fields["details"] = item.details
    fields["differences"] = list(map(_serialize_decision, item.verdict.differences))
    fields["decisions"] = list(map(_serialize_decision, item.verdict.decisions))
    return fields


def _serialize_decision(decision: Decision) -> dict[str, Any]:
    fields = {name: _serialize_value(value) for name, value in decision.to_dict().items()}
    return fields | {"ignored": [span._asdict() for span in decision.ignored]}


def _serialize_value(value: Any) -> Any:
    """Convert NaN and infinity, which YAML allows and JSON does not, to strings.

    An absent side becomes null. The difference's `kind` distinguishes it from a null value.
    """
    if isinstance(value, dict):
        return {key: _serialize_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_serialize_value(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return None if value is ABSENT else value
