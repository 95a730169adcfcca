"""Applies the `redact` setting to values before they are compared, stored or displayed."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from semdiff.decisions import ABSENT
from semdiff.errors import SemdiffError
from semdiff.io.embedded_json import find_value_spans
from semdiff.io.json import format_json
from semdiff.io.jsonpath import KeyPath, extract_path_keys, find_nested_paths, parse_jsonpath
from semdiff.io.objects import replace_items
from semdiff.io.values import (
    InvalidJson,
    get_json_type,
    parse_json_reply,
    to_builtin_types,
    to_json_value,
)
from semdiff.masking import compute_name_digest, mask_matches, replace_spans
from semdiff.reasoning import TAG_PATTERN, split_reasoning
from semdiff.settings import REDACTION_PLACEHOLDER, Settings, load_settings

_MAX_PASSES = 8
_REDACTED_ID = re.compile(
    rf"(?P<stem>.*{re.escape(REDACTION_PLACEHOLDER)}.*)~(?P<digest>[0-9a-f]{{10}})", re.DOTALL
)


@dataclass(frozen=True, repr=False, eq=False)
class RedactedObject:
    """Wraps an object that has no JSON form, and whose `str` or `repr` contains a secret.

    It is compared as `value`, and displayed as `text`.
    """

    value: Any
    text: str

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Redaction:
    """The JSONPaths and regular expressions whose matches become `REDACTION_PLACEHOLDER`."""

    paths: tuple[str, ...] = ()
    patterns: tuple[re.Pattern[str], ...] = ()
    at_any_depth: bool = False
    """Whether every path may start at any object, for data with an unknown structure."""

    def redact_value(self, value: Any, path: KeyPath = ()) -> Any:
        """Return `value` with the paths and the patterns applied. `value` is not modified.

        Args:
            value: A result of `to_builtin_types`, or an `InvalidJson`.
            path: The location of `value` in the document that `paths` refer to.

        Raises:
            SemdiffError: One of `paths` cannot be evaluated on `value`.
        """
        if not (self.paths or self.patterns):
            return value
        if isinstance(value, InvalidJson):
            return InvalidJson(self.redact_value(value.text, path), self.redact_text(value.reason))
        document = value
        for key in reversed(path):
            document = {key: document} if isinstance(key, str) else [None] * key + [document]
        secret_paths: set[KeyPath] = set()
        for jsonpath in self.paths:
            # A single key, such as `$.id`, is too common to select in nested objects as well.
            at_any_depth = self.at_any_depth or len(extract_path_keys(jsonpath)) > 1
            secret_paths.update(find_nested_paths(jsonpath, document, at_any_depth=at_any_depth))
        return self._redact_node(value, path, secret_paths)

    def redact_text(self, text: str) -> str:
        """Apply the patterns, all to the same input, so that one match cannot split another."""
        # A placeholder can create a new match by adding a word boundary, so repeat until stable:
        # stored text must not match any pattern.
        for _ in range(_MAX_PASSES):
            masked_text = mask_matches(self.patterns, text, REDACTION_PLACEHOLDER)
            if masked_text == text:
                break
            text = masked_text
        return text

    def redact_prose(self, text: str) -> str:
        """Apply the patterns, and apply the paths to JSON fragments in `text` by their keys."""
        for jsonpath in self.paths:
            spans = find_value_spans(jsonpath, text)
            text = replace_spans(text, spans, f'"{REDACTION_PLACEHOLDER}"')
        return self.redact_text(text)

    def redact_id(self, identifier: str) -> str:
        """Redact a case ID. A digest suffix distinguishes IDs that differ only in their secrets."""
        match = _REDACTED_ID.fullmatch(identifier)
        stem = match["stem"] if match else identifier
        redacted_stem = self.redact_text(stem)
        if redacted_stem == stem:
            return identifier
        digest = match["digest"] if match else compute_name_digest(identifier)
        return f"{redacted_stem}~{digest}"

    def _redact_node(self, value: Any, path: KeyPath, secret_paths: set[KeyPath]) -> Any:
        if value is None or value is ABSENT:
            return value  # null is not a secret, and a change to null must still be detected
        if path in secret_paths:
            return REDACTION_PLACEHOLDER
        if isinstance(value, list):
            items = [
                self._redact_node(item, (*path, index), secret_paths)
                for index, item in enumerate(value)
            ]
            return replace_items(value, items)
        if isinstance(value, dict):
            redacted_keys = self._redact_keys(value)
            return {
                redacted_keys[key]: REDACTION_PLACEHOLDER
                if self._is_secret_entry(key, item)
                else self._redact_node(item, (*path, key), secret_paths)
                for key, item in value.items()
            }
        if isinstance(value, str):
            return self._redact_string(value, path)
        if get_json_type(value):
            is_secret = any(pattern.fullmatch(str(value)) for pattern in self.patterns)
            return REDACTION_PLACEHOLDER if is_secret else value
        return self._redact_object(value, path)

    def _redact_string(self, text: str, path: KeyPath) -> str:
        """Redact the reasoning and the answer of `text` separately, as the answer may be JSON."""
        reasoning, answer = split_reasoning(text)
        if not reasoning:
            return self._redact_answer(text, path)
        # A pattern such as `key=\S+` must not consume the closing tag that follows a secret.
        segments = re.split(TAG_PATTERN, reasoning)
        segments[::2] = map(self.redact_prose, segments[::2])
        return self.redact_text("".join(segments) + self._redact_answer(answer, path))

    def _redact_answer(self, text: str, path: KeyPath) -> str:
        """Redact `text`, applying the paths to its parsed value if it is JSON."""
        document = parse_json_reply(text, allow_fence=True) if "{" in text or "[" in text else None
        if not isinstance(document, dict | list):
            return self.redact_prose(text)
        redacted_document = self._redact_nested_document(document, path)
        if redacted_document != document:
            body = format_json(redacted_document)
            is_fenced = text.lstrip().startswith(("`", "~"))
            text = f"```json\n{body}\n```" if is_fenced else body
        return self.redact_text(text)

    def _redact_nested_document(self, document: Any, path: KeyPath) -> Any:
        """Apply the paths from the root of `document`, and from the root of its outer document."""
        document = self.redact_value(document)
        keys = tuple(key for key in path if isinstance(key, str))
        return Redaction(self.paths).redact_value(document, keys) if keys else document

    def _redact_object(self, value: Any, path: KeyPath) -> Any:
        """Redact an object that has no JSON type, by its JSON form or its `str` and `repr`."""
        json_value = to_json_value(value)
        if json_value is not ABSENT:  # a UUID, a date, a URL, bytes
            redacted_value = self._redact_nested_document(to_builtin_types(json_value), path)
            return value if redacted_value == json_value else redacted_value
        texts = str(value), repr(value)
        if any(map(self._has_secret_key, texts)):
            return RedactedObject(value, f"<{type(value).__name__} {REDACTION_PLACEHOLDER}>")
        if any(self.redact_text(text) != text for text in texts):
            return RedactedObject(value, self.redact_text(texts[0]))
        return value

    def _has_secret_key(self, text: str) -> bool:
        """Return whether `text` has the last key of any path, followed by `:` or `=`."""
        return any(
            re.search(rf"\b{re.escape(key)}[\"']?\s*[:=]", text)
            for jsonpath in self.paths
            for last_keys in extract_path_keys(jsonpath)[-1:]
            for key in last_keys
        )

    def _is_secret_entry(self, key: str, value: Any) -> bool:
        """Return whether a pattern such as `"pin": "\\d+"` matches `value` only after `key`."""
        patterns = _select_patterns_for_key(self.patterns, key) if self.patterns else ()
        if not patterns or get_json_type(value) not in ("string", "number"):
            return False
        value_text = format_json(value)
        prefixes = (format_json(key) + separator for separator in (": ", ":"))
        return any(
            match.end() > len(prefix) and not pattern.search(value_text)
            for prefix in prefixes
            for pattern in patterns
            for match in pattern.finditer(prefix + value_text)
        )

    def _redact_keys(self, keys: Collection[str]) -> dict[str, str]:
        """Map each key to its redacted form. Colliding keys are numbered, so no value is lost."""
        redacted_keys = {}
        used_keys = set(keys)
        collision_counts = Counter[str]()
        for key in sorted(keys):
            redacted_key = stem = self.redact_text(key)
            while redacted_key != key and redacted_key in used_keys:
                collision_counts[stem] += 1
                redacted_key = f"{stem} {collision_counts[stem] + 1}"
            used_keys.add(redacted_key)
            redacted_keys[key] = redacted_key
        return redacted_keys


def create_redaction(settings: Settings) -> Redaction:
    """Compile `settings.redact`.

    Raises:
        SemdiffError: An entry is not a valid JSONPath or regular expression.
    """
    return _compile_entries(settings.redact, settings.redact_locations)


def redact_error_message(error: Exception, inputs: Iterable[Path] = ()) -> str:
    """Return the redacted message of `error`, which may quote the user's input.

    The `redact` entries of the projects that contain the files `inputs` also apply.
    """
    try:
        return create_redaction(load_settings(inputs=inputs)).redact_text(str(error))
    except SemdiffError:  # the settings are invalid, which is what `error` reports
        return str(error)


@lru_cache(maxsize=8)
def _compile_entries(entries: tuple[str, ...], locations: tuple[str, ...]) -> Redaction:
    paths, patterns = [], []
    for index, entry in enumerate(entries):
        try:
            if entry.startswith("$"):
                parse_jsonpath(entry)
                paths.append(entry)
            else:
                patterns.append(re.compile(entry))
        except (re.error, SemdiffError) as error:
            raise SemdiffError(
                f"{locations[index]}: {str(error).rstrip('.')}. An entry that starts with $ is a"
                " JSONPath, and any other is a regular expression."
            ) from error
    return Redaction(tuple(paths), tuple(patterns))


@lru_cache(maxsize=1024)
def _select_patterns_for_key(
    patterns: tuple[re.Pattern[str], ...], key: str
) -> list[re.Pattern[str]]:
    """Return the patterns that have a literal word of `key`, but do not match `key` alone.

    A pattern without such a word, like `\\S{20,}`, would match any long entry.
    """
    return [
        pattern
        for pattern in patterns
        if any(word in key.lower() for word in _extract_literal_words(pattern))
        and not pattern.search(key)
    ]


def _extract_literal_words(pattern: re.Pattern[str]) -> list[str]:
    """Return the runs of three or more letters in `pattern`, in lowercase and without escapes."""
    return [word for word in re.findall(r"\\.|([a-z]{3,})", pattern.pattern.lower()) if word]
