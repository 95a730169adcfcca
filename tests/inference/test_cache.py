"""The score cache, whose loss or corruption must never change a verdict."""

import os
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from semdiff import compare
from semdiff.inference.cache import ScoreCache, _compute_key
from semdiff.inference.jobs import InferenceRequest, Model

pytestmark = pytest.mark.usefixtures("cache_directory")

TEXTS = "The zeppelin is ready.", "The zeppelin is not ready."
SCRIPT_HEADER = """
import os, sys
from semdiff.inference.cache import ScoreCache
from semdiff.inference.jobs import InferenceRequest, Model

def build_request(text):
    return InferenceRequest("entailment", Model("some/model", "1"), (text, "b"))
"""


def build_request(text, revision="1"):
    return InferenceRequest("entailment", Model("some/model", revision), (text, "b"))


def read_scores(requests):
    with closing(ScoreCache()) as cache:
        return cache.read_scores(requests)


def write_scores(scores_by_request):
    with closing(ScoreCache()) as cache:
        cache.write_scores(scores_by_request)


def test_key_depends_on_texts_and_revision():
    write_scores({build_request("a"): (0.25, 0.5)})
    requests = [build_request("a"), build_request("a", revision="2"), build_request("A")]
    assert read_scores(requests) == {build_request("a"): (0.25, 0.5)}


def test_key_is_stable_across_releases():
    assert _compute_key(build_request("a")).hex() == "26ef0e09e9e5d3b36384b350d5bceaad"


@pytest.mark.models
def test_database_contains_no_text(cache_directory):
    compare(*TEXTS)
    [database_path] = cache_directory.iterdir()
    assert b"zeppelin" not in database_path.read_bytes()


def test_concurrent_processes_lose_no_writes(run_python):
    script = """
for index in range(100):
    request = build_request(f"{sys.argv[1]}-{index}")
    ScoreCache().write_scores({request: (index,)})
    assert ScoreCache().read_scores([request]) == {request: (index,)}
"""
    with ThreadPoolExecutor(4) as executor:
        results = executor.map(lambda name: run_python("-c", SCRIPT_HEADER + script, name), "abcd")
    assert [(result.returncode, result.stderr) for result in results] == [(0, "")] * 4
    expected = {
        build_request(f"{name}-{index}"): (index,) for name in "abcd" for index in range(100)
    }
    assert read_scores(expected) == expected


@pytest.mark.skipif(not hasattr(os, "geteuid"), reason="needs POSIX permissions")
def test_read_only_cache_serves_reads_and_ignores_writes(monkeypatch, run_python):
    script = """
cached, uncached = build_request("a"), build_request("n")
if os.geteuid() == 0:
    os.setuid(65534)  # root ignores permissions
ScoreCache().write_scores({uncached: (2.0,)})
assert ScoreCache().read_scores([cached, uncached]) == {cached: (1.0,)}
"""
    with TemporaryDirectory() as directory:  # other users cannot access tmp_path
        monkeypatch.setenv("SEMDIFF_CACHE_DIR", directory)
        write_scores({build_request("a"): (1.0,)})
        for path in (*Path(directory).iterdir(), Path(directory)):
            path.chmod(0o555)
        assert run_python("-c", SCRIPT_HEADER + script).stderr == ""


@pytest.mark.models
def test_uncreatable_directory_does_not_change_verdict(monkeypatch, write_file):
    verdict = compare(*TEXTS)
    monkeypatch.setenv("SEMDIFF_CACHE_DIR", str(write_file("a file", "") / "cache"))
    assert compare(*TEXTS) == verdict


@pytest.mark.models
@pytest.mark.parametrize("intact_byte_count", [0, 10, 5000])
def test_corrupt_database_is_replaced_and_does_not_change_verdict(
    cache_directory, intact_byte_count
):
    verdict = compare(*TEXTS)
    [database_path] = cache_directory.iterdir()
    database_path.write_bytes(database_path.read_bytes()[:intact_byte_count] + b"junk" * 100)
    assert compare(*TEXTS) == verdict
    write_scores({build_request("a"): (1.0,)})
    assert read_scores([build_request("a")]) == {build_request("a"): (1.0,)}


def test_bit_flips_drop_entries_but_never_change_scores(cache_directory):
    expected = {build_request(str(index)): (index / 7, index / 9) for index in range(200)}
    write_scores(expected)
    assert read_scores(expected) == expected
    [database_path] = cache_directory.iterdir()
    intact_bytes = database_path.read_bytes()
    generator = random.Random(0)
    hit_counts = []
    for _ in range(200):
        corrupt_bytes = bytearray(intact_bytes)
        for index in generator.sample(range(len(intact_bytes)), 20):
            corrupt_bytes[index] ^= 1 << generator.randrange(8)
        database_path.write_bytes(corrupt_bytes)
        actual = read_scores(expected)
        assert actual.items() <= expected.items()
        hit_counts.append(len(actual))
    # An empty result would satisfy the subset check, so most reads must be partial.
    assert sum(0 < count < len(expected) for count in hit_counts) > len(hit_counts) / 2
