"""Creates or updates one pull request comment. It has counts and case IDs, and no model output."""

import hashlib
import json
import os
import re
import sys
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

_MAX_LISTED_IDS = 50
_PAGE_SIZE = 100


def format_comment(marker: str, suite: str, exit_code: int, items: list[dict[str, Any]]) -> str:
    """Return the comment's Markdown: `marker`, and the IDs of the report's `items` by status."""
    result = ("passed", "failed", "reached no verdict")[min(exit_code, 2)]
    lines = [marker, f"### semdiff {result}: {_format_code_span(suite)}", ""]
    ids_by_status = defaultdict(list)
    for item in items:
        ids_by_status[item["status"]].append(item["id"])
    for status, case_ids in ids_by_status.items():
        line = f"- {len(case_ids)} {status}"
        if status != "unchanged":
            line += ": " + ", ".join(map(_format_code_span, case_ids[:_MAX_LISTED_IDS]))
            if len(case_ids) > _MAX_LISTED_IDS:
                line += ", …"
        lines.append(line)
    url_template = "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}"
    return "\n".join([*lines, "", f"[The full report]({url_template.format_map(os.environ)})"])


def main() -> None:
    suite = os.path.normpath(os.environ["SUITE"])
    report_path = Path(os.environ["OUTPUT_DIRECTORY"], "report.json")
    digest = hashlib.sha256(f"{suite} {os.environ['MODEL']}".encode()).hexdigest()
    marker = f"<!-- semdiff {digest[:12]} -->"
    items = json.loads(report_path.read_bytes())["items"] if report_path.exists() else []
    payload = {"body": format_comment(marker, suite, int(os.environ["EXIT_CODE"]), items)}
    issues_path = f"repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    comments_path = f"{issues_path}/{os.environ['PULL_REQUEST']}/comments"
    if comment_id := _find_comment_id(comments_path, marker):
        _send_request("PATCH", f"{issues_path}/comments/{comment_id}", payload)
    else:
        _send_request("POST", comments_path, payload)


def _find_comment_id(comments_path: str, marker: str) -> int | None:
    """Return the ID of this action's comment. Anyone can post `marker`, so check the author too."""
    try:
        login = _send_request("GET", "user")["login"]
    except OSError:  # the token of a workflow or an app has no user
        login = None
    for page_number in count(1):
        comments = _send_request("GET", f"{comments_path}?per_page={_PAGE_SIZE}&page={page_number}")
        for comment in comments:
            author = comment["user"] or {}
            is_author = author.get("login") == login if login else author.get("type") == "Bot"
            if is_author and comment["body"].startswith(marker):
                return int(comment["id"])
        if len(comments) < _PAGE_SIZE:
            break
    return None


def _send_request(method: str, path: str, payload: Any = None) -> Any:
    request = Request(
        f"{os.environ['GITHUB_API_URL']}/{path}",
        json.dumps(payload).encode() if payload else None,
        {"Accept": "application/vnd.github+json", "Content-Type": "application/json"},
        method=method,
    )
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['GITHUB_TOKEN']}")
    with urlopen(request, timeout=30) as response:
        return json.load(response)


def _format_code_span(text: str) -> str:
    """Return `text` in a code span, where mentions, links and HTML are inert."""
    return "`" + re.sub(r"[`\s]", " ", text[:100]) + "`"


if __name__ == "__main__":
    try:
        main()
    except OSError as error:  # a fork's token is read-only, which must not fail the job
        print(f"::warning::semdiff could not update its comment: {error}", file=sys.stderr)
