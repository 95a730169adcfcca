import importlib
import json
import os
import subprocess
import sys
import textwrap
import uuid
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

from support.fake_server import FakeServer
from support.projects import Project
from support.runtimes import DEFAULT_RUNTIME

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

if worker_count := os.environ.get("PYTEST_XDIST_WORKER_COUNT"):  # for the chat model, too
    os.environ["OMP_NUM_THREADS"] = str(max(os.cpu_count() // int(worker_count), 1))


def pytest_addoption(parser):
    parser.addoption(
        "--evaluation-data",
        metavar="DIR",
        help="A directory with cases/assertions.jsonl and data/pairs. It is not shipped.",
    )


@pytest.fixture(scope="session")
def evaluation_data(pytestconfig):
    option = pytestconfig.getoption("evaluation_data")
    directory = pytestconfig.invocation_params.dir / (option or "")
    if not option or not directory.is_dir():
        pytest.skip("needs the evaluation data: pass --evaluation-data=DIR")
    return directory


@pytest.fixture(scope="session")
def repository_root():
    return Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def _session_cache_directory(tmp_path_factory):
    base_directory = tmp_path_factory.getbasetemp()
    return (
        base_directory.parent if "PYTEST_XDIST_WORKER" in os.environ else base_directory
    ) / "scores"


@pytest.fixture(autouse=True)
def _isolate_environment(monkeypatch, tmp_path, _session_cache_directory):
    """Give each test the session's empty score cache, and no project settings."""
    monkeypatch.setenv("SEMDIFF_CACHE_DIR", str(_session_cache_directory))
    monkeypatch.setenv("SEMDIFF_RUNTIME", DEFAULT_RUNTIME)
    monkeypatch.chdir(tmp_path)
    # A test must not reach a real key, server or proxy.
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "OLLAMA_", "GITHUB_STEP_SUMMARY")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(autouse=True)
def _forbid_unmarked_model_use(_isolate_environment, request, monkeypatch, tmp_path_factory):
    """Fail a test without the `models` marker that requests a score, even in a subprocess."""
    if request.node.get_closest_marker("models"):
        yield
        return
    message = "The test requested a model's score. Mark it with pytest.mark.models."
    cache_directory = tmp_path_factory.getbasetemp() / "empty-caches" / uuid.uuid4().hex
    for name in ("HF_HUB_CACHE", "XDG_CACHE_HOME", "SEMDIFF_CACHE_DIR"):
        monkeypatch.setenv(name, str(cache_directory / name))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(
        "semdiff.inference.scheduler._Scheduler.get_scores", lambda *_: pytest.fail(message)
    )
    yield
    assert not (cache_directory / "SEMDIFF_CACHE_DIR").exists(), message


@pytest.fixture
def run_python():
    """Run Python in a new process. Upper-case keywords are environment variables."""

    def run(*arguments, preexec_fn=None, **environment):
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            env=os.environ | {name: str(value) for name, value in environment.items()},
            capture_output=True,
            encoding="utf-8",
            preexec_fn=preexec_fn,
        )

    return run


@pytest.fixture
def run_semdiff(run_python):
    return lambda *arguments, **options: run_python("-m", "semdiff", *arguments, **options)


@pytest.fixture
def run_command(monkeypatch, capsys):
    """Like `run_semdiff`, but in this process, so that the SDKs and models load once."""
    from semdiff.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["semdiff", *map(str, arguments)])
        monkeypatch.setattr(sys, "path", [*sys.path])
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit_info:
            main()
        return subprocess.CompletedProcess(arguments, exit_info.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def server():
    with FakeServer() as fake_server:
        yield fake_server


@pytest.fixture
def write_messages(write_file):
    return lambda name, messages: write_file(
        name, "".join(json.dumps(message) + "\n" for message in messages)
    )


@pytest.fixture
def write_bot(write_file):
    """Write bot.py, and let the next command in this process import it again."""

    def write_module(source):
        write_file("bot.py", textwrap.dedent(source))
        sys.modules.pop("bot", None)
        importlib.invalidate_caches()

    with mock.patch.object(sys, "dont_write_bytecode", True):
        yield write_module
    sys.modules.pop("bot", None)


@pytest.fixture
def write_file(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def project(request, monkeypatch):
    home = str(Path.home())
    pytester = request.getfixturevalue("pytester")
    monkeypatch.setenv("HOME", home)  # pytester moves it, away from the models
    monkeypatch.delenv("CI", raising=False)  # with it, pytest shortens nothing
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # other plugins slow each start
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p pytest_semdiff")
    return Project(pytester)


@pytest.fixture(params=["alone", "xdist"])
def any_project(request, project):
    project.flags = ["-n", "2"] if request.param == "xdist" else []
    return project
