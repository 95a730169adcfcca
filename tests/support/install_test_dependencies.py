"""The test dependencies that are not Python packages. As a script, it installs the missing ones."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from semdiff.inference.hub import limit_hub_timeouts

ACTIONLINT_PREFIX = user_cache_path("semdiff-tests") / "actionlint"
CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"


def fetch_chat_model():
    """Return the model's directory. A cached model needs no request."""
    from huggingface_hub import snapshot_download

    limit_hub_timeouts()
    name, revision = CHAT_MODEL
    patterns = {"allow_patterns": ["*.json", "*.safetensors", "*.txt"], "ignore_patterns": ["*/*"]}
    return snapshot_download(name, revision=revision, **patterns)


def find_chromium():
    """Return the browser's path, or None to use Playwright's."""
    return next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)


def install_chromium():
    is_root = sys.platform == "linux" and os.geteuid() == 0
    if is_root and platform.freedesktop_os_release()["ID"] == "debian":  # as in a CI container
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        command = ["apt-get", "install", "-qq", "--no-install-recommends", "chromium"]
    else:
        command = [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def find_actionlint():
    """Return the directory of actionlint and shellcheck, or None if they are not installed."""
    executable = shutil.which("actionlint") or shutil.which(ACTIONLINT_PREFIX / "bin/actionlint")
    return Path(executable).parent if executable else None


def install_actionlint():
    """Install it from conda-forge, if conda is available."""
    if conda := next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None):
        channel = ["--override-channels", "-c", "conda-forge"]
        command = [conda, "create", "-qy", "-p", ACTIONLINT_PREFIX, *channel]
        subprocess.run(
            [*command, "actionlint", "shellcheck"], check=True, stdout=subprocess.DEVNULL
        )


if __name__ == "__main__":
    fetch_chat_model()
    if not find_actionlint():
        install_actionlint()
    if not find_chromium():
        install_chromium()
