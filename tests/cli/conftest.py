import pytest


@pytest.fixture
def get_error_message():
    """Assert that a command exited with code 2 and exactly one error, and return the message."""

    def extract_message(result):
        assert (result.returncode, result.stdout) == (2, "")
        assert "Traceback" not in result.stderr
        [_, message] = result.stderr.split("semdiff: error: ")
        return message

    return extract_message


@pytest.fixture
def create_file_size_limit():
    """Return a `preexec_fn` that simulates a full disk for files above `max_bytes`."""
    resource = pytest.importorskip("resource")

    def create_limit(max_bytes):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, max_bytes))

    return create_limit
