"""The file of labelled pairs that `semdiff review` appends to and `semdiff calibrate` reads."""

from collections.abc import Iterable
from pathlib import Path

from semdiff.calibration.pairs import LabelledPair, parse_pair
from semdiff.errors import SemdiffError
from semdiff.io.files import append_line, find_upwards, read_text, write_atomically
from semdiff.io.json import JSONL_SUFFIXES, encode_json, read_json_lines

REVIEWED_FILE = "semdiff-pairs.jsonl"
REVIEWED_KIND = "review"

type _PairKey = tuple[str, str, str | None]


def add_reviewed_file(configured: Iterable[str]) -> list[Path]:
    """Return the `configured` paths, and the nearest reviewed file if they do not include it."""
    files = [Path(name).resolve() for name in configured]
    reviewed = find_upwards(REVIEWED_FILE)
    if reviewed and {reviewed.resolve(), reviewed.resolve().parent}.isdisjoint(files):
        files.append(reviewed)
    return files


class ReviewedPairsFile:
    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in JSONL_SUFFIXES:
            raise SemdiffError(f"Pairs are appended as JSONL, so {path} must end in .jsonl.")
        self.path = path
        self.added_count = 0
        self._lines: list[str] = []
        self._entries: dict[_PairKey, tuple[int, bool]] = {}
        """The line index and `is_same` of each stored pair."""
        self._written_signature: tuple[int, ...] | None = None

    def add(self, pairs: Iterable[LabelledPair]) -> None:
        """Store each pair once. A new label for the same texts replaces the stored one."""
        for pair in pairs:
            # The user may edit the file during a review.
            is_unmodified = self._written_signature == self._read_signature()
            if not is_unmodified:
                self._reload_lines()
            index, stored_label = self._entries.get(_get_key(pair), (len(self._lines), None))
            if stored_label == pair.is_same:
                continue
            self._lines[index : index + 1] = [_format_pair(pair)]
            self._entries[_get_key(pair)] = index, pair.is_same
            if is_unmodified and stored_label is None:
                append_line(self.path, f"{self._lines[index]}\n")
            else:
                write_atomically(self.path, "\n".join([*self._lines, ""]))
            self._written_signature = self._read_signature()
            self.added_count += 1

    def _read_signature(self) -> tuple[int, ...]:
        status = self.path.stat() if self.path.exists() else None
        return (status.st_ino, status.st_size, status.st_mtime_ns) if status else ()

    def _reload_lines(self) -> None:
        text = read_text(self.path).rstrip() if self.path.exists() else ""
        lines = text.split("\n") if text else []
        if lines == self._lines:
            return
        self._lines, self._entries = lines, {}
        for line_number, row in read_json_lines(self.path) if lines else ():
            pair = parse_pair(row, f"{self.path}:{line_number}")
            self._entries[_get_key(pair)] = line_number - 1, pair.is_same


def _get_key(pair: LabelledPair) -> _PairKey:
    return pair.expected, pair.actual, pair.context


def _format_pair(pair: LabelledPair) -> str:
    row = {name: value for name, value in pair if value and name != "location"}
    return encode_json(row).decode()
