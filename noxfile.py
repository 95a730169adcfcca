"""The project's checks. They run in nox's own environment, so that torch is installed once."""

import hashlib
import json
import sys
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

import nox

nox.options.default_venv_backend = "none"


def run_python(session: nox.Session, *arguments: str, **environment: str) -> None:
    session.run(sys.executable, *arguments, env=environment)


@nox.session
def lint(session: nox.Session) -> None:
    run_python(session, "-m", "ruff", "check")
    run_python(session, "-m", "ruff", "format", "--check")
    session.run(Path(sys.executable).with_name("lint-imports"))


@nox.session
def types(session: nox.Session) -> None:
    run_python(session, "-m", "mypy")


@nox.session
def tests(session: nox.Session) -> None:
    """Arguments after `--` go to pytest."""
    run_python(session, "-m", "semdiff", "fetch", "--multilingual")
    run_python(session, "tests/support/install_test_dependencies.py")
    run_pytest(session)


@nox.session(default=False)
def fast(session: nox.Session) -> None:
    """The tests that need no model, and so no download. Arguments after `--` go to pytest."""
    run_pytest(session, "-m", "not models")


def run_pytest(session: nox.Session, *arguments: str) -> None:
    # Many tests start Python, which would compile the source each time if it may not cache it.
    run_python(session, "-m", "compileall", "-q", "src")
    workers = "-n", "auto", "--maxprocesses=4", "--dist=worksteal"
    run_python(session, "-m", "pytest", *workers, *arguments, *session.posargs)


@nox.session(default=False, python="3.15", venv_backend="venv")
def wheel(session: nox.Session) -> None:
    """Installs the wheel on Python 3.15 without a compiler, and checks two verdicts there."""
    with TemporaryDirectory() as directory:
        build = "-m", "build", "--wheel", "--no-isolation", "--outdir", directory
        session.run(sys.executable, *build, external=True, silent=True)
        session.install("--only-binary=:all:", *Path(directory).glob("*.whl"))
        environment = {"SEMDIFF_CACHE_DIR": directory, "SEMDIFF_RUNTIME": None}
        for actual, exit_code, message in [
            ("We have approved the refund.", 0, "same meaning (layer nli"),
            ("We have not approved the refund.", 1, "a claim is contradicted"),
        ]:
            command = "semdiff", "diff", "--text", "The refund is approved.", actual
            output = session.run(*command, env=environment, success_codes=[exit_code], silent=True)
            print(output)
            if message not in output:
                session.error(f"The output does not contain {message!r}.")


@nox.session
def calibration(session: nox.Session) -> None:
    """Fails if the shipped profile is not what the code and the pairs give."""
    run_python(
        session,
        "-m",
        "semdiff",
        "calibrate",
        "--check",
        SEMDIFF_CACHE_DIR=get_score_cache_directory(),
    )


def get_score_cache_directory() -> str:
    """Return a directory keyed on the inference code, which a score's own cache key omits."""
    from platformdirs import user_cache_path

    sources = [path.read_bytes() for path in sorted(Path("src/semdiff/inference").rglob("*.py"))]
    libraries = "numpy", "onnxruntime", "onnxscript", "tokenizers", "torch", "transformers"
    versions = [package.version for name in libraries for package in distributions(name=name)]
    key = hashlib.sha256(repr([sources, versions]).encode()).hexdigest()
    return str(user_cache_path("semdiff-tests") / f"scores-{key[:12]}")


@nox.session(default=False)
def schema(_: nox.Session) -> None:
    """Writes the published JSON Schema of a suite."""
    from semdiff.suites.schema import SuiteSpec

    text = json.dumps(SuiteSpec.model_json_schema(), indent=1)
    Path("docs/suite.schema.json").write_text(f"{text}\n", encoding="utf-8")


@nox.session(default=False)
def benchmarks(session: nox.Session) -> None:
    """After `--`: a directory of labelled pairs, and optionally `--seconds N` for each peer."""
    results = "build/benchmarks/results.json"
    run_python(session, "-m", "semdiff", "fetch", "--multilingual")
    run_python(session, "benchmarks/compare_tools.py", "--out", results, *session.posargs)
    run_python(session, "benchmarks/report.py", results)
    for name in ("features", "limits", "goldens", "transcripts", "gates", "simulation"):
        run_python(session, f"benchmarks/{name}.py")
