"""`semdiff fetch`."""

import pytest

from support.runtimes import requires_onnx


@pytest.mark.models
def test_comparison_works_offline_after_fetch(run_semdiff, tmp_path):
    result = run_semdiff("fetch")
    assert (result.returncode, result.stdout.count("ready: ")) == (0, 3)
    environment = {"HF_HUB_OFFLINE": 1, "SEMDIFF_CACHE_DIR": tmp_path}
    texts = "The train is late.", "The train is on time."
    assert run_semdiff("diff", "--text", *texts, **environment).returncode == 1


@requires_onnx
@pytest.mark.models
def test_full_disk_leaves_no_partial_export(
    run_semdiff, create_file_size_limit, get_error_message, tmp_path
):
    from huggingface_hub.constants import HF_HUB_CACHE

    assert run_semdiff("fetch").returncode == 0
    environment = {"XDG_CACHE_HOME": tmp_path, "HF_HUB_CACHE": HF_HUB_CACHE}
    result = run_semdiff("fetch", preexec_fn=create_file_size_limit(10**6), **environment)
    assert "Could not export" in get_error_message(result)
    assert [path for path in (tmp_path / "semdiff/onnx").iterdir() if path.is_dir()] == []
