"""An SQLite cache of scores. It stores no text, only hashes, and is safe to delete."""

import hashlib
import json
import os
import sqlite3
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from semdiff.inference.jobs import InferenceRequest, Scores

_CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_SELECT_SCORES = "SELECT CAST(scores AS BLOB), checksum FROM scores WHERE key = ?"


class ScoreCache:
    """A connection to the cache for one batch of comparisons, never shared by threads or forks.

    Errors from a read-only, full or locked database are ignored. A corrupt one is recreated.
    """

    def __init__(self) -> None:
        directory = os.environ.get("SEMDIFF_CACHE_DIR") or user_cache_path("semdiff")
        self._path = Path(directory, "scores-1.sqlite").expanduser()
        self._connection: sqlite3.Connection | None = None

    def read_scores(self, requests: Iterable[InferenceRequest]) -> dict[InferenceRequest, Scores]:
        """Return the scores of those `requests` that have a valid entry."""
        scores_by_request = {}
        with self._suppress_storage_errors():
            for request in requests:
                key = _compute_key(request)
                row = self._get_connection().execute(_SELECT_SCORES, (key,)).fetchone()
                if row is None:
                    continue
                packed, checksum = row
                # SQLite does not detect a corrupt value, and a wrong score could pass a change.
                if packed and zlib.crc32(key + packed) == checksum:
                    scores_by_request[request] = struct.unpack(f"<{len(packed) // 8}d", packed)
        return scores_by_request

    def write_scores(self, scores_by_request: Mapping[InferenceRequest, Scores]) -> None:
        rows = []
        for request, scores in scores_by_request.items():
            key = _compute_key(request)
            packed = struct.pack(f"<{len(scores)}d", *scores)
            rows.append((key, packed, zlib.crc32(key + packed)))
        with self._suppress_storage_errors(), self._get_connection() as connection:
            connection.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _get_connection(self) -> sqlite3.Connection:
        if self._connection is None:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._path, timeout=10)
            self._connection.execute("PRAGMA synchronous = OFF")
            self._connection.execute(
                "CREATE TABLE IF NOT EXISTS scores"
                " (key BLOB PRIMARY KEY, scores BLOB, checksum INTEGER) WITHOUT ROWID"
            )
        return self._connection

    @contextmanager
    def _suppress_storage_errors(self) -> Iterator[None]:
        """Ignore OS and SQLite errors, and delete the database if it is corrupt."""
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self.close()
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _CORRUPTION_CODES:
                with suppress(OSError):
                    self._path.unlink()


def _compute_key(request: InferenceRequest) -> bytes:
    return hashlib.blake2b(json.dumps(request).encode(), digest_size=16).digest()
