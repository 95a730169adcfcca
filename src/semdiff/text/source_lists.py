"""Separates the list of sources at the end of a reply from its body."""

import re
from typing import NamedTuple

FILE_NAME = r"[\w-]{1,100}\.(?:pdf|md|txt|docx?|html?)"

_LIST_HEADING = re.compile(
    r"[#*_\s]*(?:sources?|references?|citations?)[*_]*(?::[*_]*\s*(?P<names>.*)|\s*)", re.IGNORECASE
)
_LIST_ENTRY = re.compile(
    r"\s*(?:[-*•] )?(?:\[\^?(?P<label>[\w-]{1,30})\](?!\():? |(?P<number>\d\d?)[.)] )?(?P<name>.*)"
)
_SOURCE_NAME = re.compile(
    rf"https?://|www\.|{FILE_NAME}|et al\.|\((?:19|20)\d\d\)"
    r"|\A(?:[\W\d]*(?:[A-Z][\w'’]*|of|the|and|for)\b){2,12}[\W\d]*\Z"  # a title
    r"|(?i:\b(?:policy|guide|manual|handbook|docs|documentation|faq|report|section|page|article"
    r"|chapter)(?:[\s,]+[\d.]*\d)?[*_]*\Z)"
)
# A body that says "source 2 is old" makes claims about the list.
_MENTION = re.compile(r"(?<![\[(])\b(?:source|reference) \d", re.IGNORECASE)
_MAX_SOURCE_LENGTH = 300


class SourceList(NamedTuple):
    text: str
    sources_by_label: dict[str, str]


def split_source_list(text: str) -> tuple[str, SourceList]:
    """Split `text` into its body and a final list of sources or footnotes that name sources."""
    lines = text.rstrip().split("\n")
    sources: dict[str, str] = {}
    listed_sources: dict[str, str] = {}
    body_length = len(lines)
    for index in range(len(lines) - 1, 0, -1):
        line = lines[index]
        if not line.strip("-*_ \t\r"):
            continue
        if len(line) > _MAX_SOURCE_LENGTH:
            break
        heading = _LIST_HEADING.fullmatch(line)
        entry = _LIST_ENTRY.match((heading["names"] or "") if heading else line)
        assert entry  # the pattern matches the empty string
        if name := entry["name"].strip():
            if not _SOURCE_NAME.search(name):
                break
            sources[entry["label"] or entry["number"] or name] = name
        # Without a heading, only entries that a marker refers to are sources.
        is_footnote = entry["label"] and len(sources) == len(listed_sources) + 1
        if sources and (heading or (is_footnote and text.count(f"{entry['label']}]") > 1)):
            body_length, listed_sources = index, dict(reversed(sources.items()))
        if heading:
            break
    body = "\n".join(lines[:body_length])
    if not (listed_sources and body.strip()) or _MENTION.search(body) or body.count("```") % 2:
        return text, SourceList("", {})
    return body, SourceList("\n".join(lines[body_length:]), listed_sources)
