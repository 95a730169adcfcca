"""`semdiff calibrate`, and the profiles that it writes."""

import json
import shutil
from pathlib import Path

import pytest

from semdiff import SemdiffError, compare
from semdiff.calibration.shipped import EMBEDDERS
from semdiff.cascade.profile import (
    SHIPPED_PROFILE_PATH,
    Scorer,
    compute_model_fingerprint,
    load_profile,
    serialize_profile,
)
from semdiff.inference.hub import fetch_model_directory, pin_model

SUBJECTS = [
    f"{owner} {subject}"
    for owner in ("Your", "The", "Our", "Her")
    for subject in ("parcel", "invoice", "passport", "bicycle", "ticket")
]
EASY_PAIRS = "expected,actual,label\n" + "".join(
    f"{subject} is ready.,{subject} is now ready.,same\n"
    f"{subject} is ready.,Owls hunt mice.,different\n"
    for subject in SUBJECTS
)
PROFILE = "semdiff-profile.json"
NEGATION = "The transfer is complete.", "The transfer is not complete."


@pytest.fixture
def pairs(write_file):
    return write_file("pairs.csv", EASY_PAIRS)


@pytest.mark.models
@pytest.mark.parametrize("flags", [[], ["--only"]])
def test_negation_fails_after_calibrating_on_easy_pairs(run_semdiff, pairs, flags):
    result = run_semdiff("calibrate", pairs, *flags)
    assert result.returncode == 0, result.stderr
    assert "changed answers that pass): 0 in 20, below 14%" in result.stdout
    assert ("lack these kinds of change" in result.stdout) == bool(flags)
    thresholds = load_profile(Path(PROFILE)).english.thresholds
    assert thresholds["cosine"].accept_from is thresholds["bertscore"].accept_from is None
    [difference] = compare(*NEGATION, profile=PROFILE).differences
    assert (difference.layer, difference.threshold) == ("nli", thresholds["nli"].final_threshold)


@pytest.mark.models
def test_loose_paraphrases_add_at_most_one_point_of_misses(run_command, write_file):
    rows = "".join(
        f"{subject} is ready.,{subject} has been processed.,same\n"
        f"{subject} is ready.,Owls hunt mice.,different\n"
        for subject in SUBJECTS
    )
    write_file("loose.csv", f"expected,actual,label\n{rows}")
    [item] = json.loads(run_command("calibrate", "loose.csv", "--json").stdout)["items"]
    before, after = item["effect"]["shipped_without"], item["effect"]["shipped_with"]
    assert after["misses"] - before["misses"] <= before["changed"] / 100
    assert (
        load_profile(Path(PROFILE)).english.thresholds["nli"].final_threshold
        >= item["effect"]["min_nli_cut"]
    )
    report = " ".join(run_command("calibrate", "loose.csv").stdout.split())
    assert "No threshold can fix" in report
    assert 'policy="covers"' in report


@pytest.mark.models
def test_report_shows_effect_and_required_settings(run_command, pairs, write_file):
    write_file(
        "semdiff-pairs.jsonl", '{"expected": "It is $5.", "actual": "$6", "label": "different"}'
    )
    report = run_command("calibrate", "pairs.csv").stdout
    shipped = load_profile(SHIPPED_PROFILE_PATH).english.thresholds["nli"].final_threshold
    assert f"move the nli threshold from {shipped} to" in report
    assert "on your pairs, 0 and 0 misses in 20;" in report
    assert "Left out: semdiff-pairs.jsonl." in report
    settings = report.partition("in pyproject.toml:")[2]
    write_file("pyproject.toml", f"[tool.semdiff]{settings.partition('  pairs')[0]}")
    stale = run_command("calibrate", "--check").stdout
    assert "there are 39 fewer than it was fitted to.\n" in stale
    assert "Your pairs: semdiff-pairs.jsonl." in stale
    write_file("pyproject.toml", f"[tool.semdiff]{settings}")
    Path("semdiff-pairs.jsonl").unlink()
    assert run_command("calibrate", "--check").returncode == 0


@pytest.mark.models
def test_report_names_misjudged_pair(run_semdiff, write_file):
    pairs = write_file("pairs.csv", EASY_PAIRS + "It is wet.,It is dry.,same\n")
    run_semdiff(
        "calibrate", pairs, *(f"--report=r.{suffix}" for suffix in ("json", "md", "xml", "html"))
    )
    assert all("It is dry." in path.read_text(encoding="utf-8") for path in Path().glob("r.*"))
    [item] = json.loads(Path("r.json").read_bytes())["items"]
    assert f"{pairs}:42" in [pair["place"] for pair in item["misjudged"]]
    assert sum(layer["decided"] for layer in item["layers"].values()) == pytest.approx(1)


@pytest.mark.models
def test_check_fails_after_pairs_or_thresholds_change(run_semdiff, pairs, write_file):
    write_file("pyproject.toml", f'[tool.semdiff]\nprofile = "{PROFILE}"\npairs = ["pairs.csv"]\n')
    assert run_semdiff("calibrate").returncode == 0
    assert run_semdiff("calibrate", "--check").returncode == 0
    stored = json.loads(Path(PROFILE).read_bytes())
    stored["english"]["cuts"]["nli"]["last"] = 0.01
    edited = write_file(PROFILE, json.dumps(stored)).read_bytes()
    write_file("pairs.csv", EASY_PAIRS + "It is wet.,It is dry.,contradicts\n")
    result = run_semdiff("calibrate", "--check")
    assert result.returncode == 1
    assert "the pairs changed" in result.stdout
    assert "the nli last threshold is 0.01" in result.stdout
    assert Path(PROFILE).read_bytes() == edited


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (EASY_PAIRS + "a,b,perhaps\n", [], "pairs.csv:42: label"),
        ("expected,actual,label\nIt is on.,It runs.,same\n", ["--only"], "needs both"),
        (EASY_PAIRS, ["--out", "pairs.csv"], "would be overwritten"),
    ],
    ids=["label", "one label", "out is input"],
)
def test_failed_calibration_keeps_existing_files(run_semdiff, write_file, content, flags, message):
    pairs, profile = write_file("pairs.csv", content), write_file(PROFILE, "before")
    result = run_semdiff("calibrate", pairs, *flags)
    assert (result.returncode, pairs.read_text(), profile.read_text()) == (2, content, "before")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("original", "replacement", "message"),
    [
        ("6f5cf0a2", "00000000", "another scorer or revision. Run `semdiff calibrate"),
        ("DeBERTa-v3-base-mnli", "DeBERTa-v3-large-mnli", "another scorer or revision"),
        ('"int8"', '"float32"', "another scorer or revision"),
        ('"semdiff": 2', '"semdiff": 3', "Upgrade pytest-semdiff"),
        ('"last": 0.', '"last": 7.', r"english\.cuts\.cosine\.last"),
        ('"english"', '<<<<<<< HEAD\n"english"', "not valid JSON.*line 3"),
    ],
)
def test_stale_or_invalid_profile_raises(write_file, original, replacement, message):
    path = write_file(
        "edited.json",
        SHIPPED_PROFILE_PATH.read_text(encoding="utf-8").replace(original, replacement),
    )
    with pytest.raises(SemdiffError, match=message):
        compare("a", "a", profile=path)


@pytest.mark.models
@pytest.mark.parametrize("version", [1, 2])
def test_stored_profile_keeps_every_key_and_its_threshold(repository_root, version):
    path = repository_root / f"tests/stored/profile-{version}.json"
    stored = json.loads(path.read_bytes())
    loaded = load_profile(path).model_dump(mode="json", exclude_unset=True)
    assert loaded["english"] == stored["english"]
    [difference] = compare(*NEGATION, profile=path).differences
    assert difference.threshold == stored["english"]["cuts"]["nli"]["last"]
    assert compare("It is paid.", "Thanks for waiting! It has been paid.", profile=path)


@pytest.mark.models
def test_local_model_moves_with_profile_and_is_pinned(run_semdiff, write_file, tmp_path):
    model_directory = shutil.copytree(
        fetch_model_directory(EMBEDDERS["english"]), tmp_path / "old/model"
    )
    profile = load_profile(SHIPPED_PROFILE_PATH)
    embedder = Scorer(id=str(model_directory), revision=pin_model(str(model_directory)).revision)
    fingerprint = compute_model_fingerprint(
        embedder, profile.english.nli, profile.english.secondary_nli
    )
    changes = {"embedder": embedder, "model_fingerprint": fingerprint}
    profile = profile.model_copy(update={"english": profile.english.model_copy(update=changes)})
    write_file("old/p.json", serialize_profile(profile, tmp_path / "old/p.json"))
    Path("old").rename("new")
    command = "diff", "--text", *NEGATION, "--layers", "cosine", "--profile", "new/p.json", "--json"
    [item] = json.loads(run_semdiff(*command, SEMDIFF_RUNTIME="torch").stdout)["items"]
    assert item["decisions"][0]["scorer"].startswith(str(tmp_path / "new/model"))
    write_file("new/model/vocab.txt", "other")
    assert "changed since its profile was fitted" in run_semdiff(*command).stderr
