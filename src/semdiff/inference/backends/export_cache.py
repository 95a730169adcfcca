"""Caches ONNX exports in the user's cache directory. Each is created atomically, under a lock."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from semdiff.errors import SemdiffError
from semdiff.inference.hub import fetch_model_directory
from semdiff.inference.jobs import Model
from semdiff.progress import log_status

# These three values are hashed into an export's directory name, so changing one makes every user
# export again. Increment the version when the output of onnx_export.py changes.
_EXPORT_VERSION = 2
EMBEDDER_EXPORT_KIND = "Embedder"
NLI_EXPORT_KIND = "Judge"


def ensure_export(export_kind: str, model: Model) -> Path:
    """Return the directory with the export of `model`, which is created if it does not exist.

    Args:
        export_kind: `EMBEDDER_EXPORT_KIND` or `NLI_EXPORT_KIND`.
    """
    directory = get_export_directory(export_kind, model)
    if not directory.is_dir():
        from filelock import FileLock

        directory.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{directory}.lock"):
            if not directory.is_dir():
                _run_export(export_kind, model, directory)
    return directory


def get_export_directory(export_kind: str, model: Model) -> Path:
    digest = hashlib.sha256(repr((_EXPORT_VERSION, export_kind, *model)).encode()).hexdigest()
    return user_cache_path("semdiff") / "onnx" / f"{Path(model.id).name}-{digest[:12]}"


def _run_export(export_kind: str, model: Model, directory: Path) -> None:
    fetch_model_directory(model)  # downloads in this process, where the progress is visible
    log_status(f"exporting {model} to ONNX, once (a minute or two)")
    partial_directory = Path(f"{directory}.partial")
    shutil.rmtree(partial_directory, ignore_errors=True)
    partial_directory.mkdir()
    try:
        # -P: a user's torch.py or json.py in the working directory must not be imported.
        command = [sys.executable, "-P", "-m", "semdiff.inference.backends.onnx_export"]
        command += [export_kind, *model, str(partial_directory)]
        process = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if process.returncode:
            cause = process.stderr.strip().rpartition("\n")[2]
            if process.returncode < 0:
                cause = "the process was killed, perhaps for lack of memory"
            raise SemdiffError(f"Could not export {model} to {directory.parent}: {cause}")
        partial_directory.rename(directory)
    finally:
        shutil.rmtree(partial_directory, ignore_errors=True)
