"""The built wheel, outside the repository."""

import json
import zipfile

import pytest


@pytest.mark.models
def test_wheel_compares_and_calibrates_outside_repository(
    run_python, repository_root, write_file, tmp_path
):
    build_result = run_python(
        "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", repository_root
    )
    assert build_result.returncode == 0, build_result.stderr
    [wheel] = (tmp_path / "dist").glob("*.whl")
    site_directory = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site_directory)
    import_result = run_python(
        "-c", "import semdiff; print(semdiff.__file__)", PYTHONPATH=site_directory
    )
    assert import_result.stdout.startswith(str(site_directory))

    texts = "--text", "It is lit.", "It is not lit."
    result = run_python(
        "-m", "semdiff", "diff", *texts, "--report", "r.html", PYTHONPATH=site_directory
    )
    assert (result.returncode, result.stdout.split("\n")[0]) == (
        1,
        "$ (equivalent): a claim is contradicted",
    )

    pairs = write_file(
        "pairs.csv", "expected,actual,label\nIt is lit.,It is not lit.,contradicts\n"
    )
    assert (
        run_python("-m", "semdiff", "calibrate", pairs, PYTHONPATH=site_directory).returncode == 0
    )
    profile = json.loads((tmp_path / "semdiff-profile.json").read_bytes())
    assert profile["english"]["pairs"] > 600
