"""Finds a model's files, on the hub or in a local directory, and pins their revision."""

from functools import cache, partialmethod
from pathlib import Path

from semdiff.errors import SemdiffError
from semdiff.inference.jobs import Model
from semdiff.progress import log_status

# No pickled weights and no code are ever downloaded.
_ALLOW_PATTERNS = ["*.json", "*.safetensors", "*.txt", "*.model"]
_IGNORE_PATTERNS = ["onnx/*", "openvino/*"]
_MAX_TIMEOUT_SECONDS = 24 * 60 * 60


def pin_model(name: str) -> Model:
    """Resolve `name`, a directory, `ID` or `ID@REVISION`, to a model with an immutable revision.

    Raises:
        SemdiffError: A hub model cannot be downloaded.
    """
    if Path(name).is_dir():
        directory = Path(name).resolve()
        return Model(str(directory), _compute_directory_hash(directory))
    model_id, _, revision = name.partition("@")
    return Model(model_id, _download_snapshot(model_id, revision or "main").name)


def is_local(model: Model) -> bool:
    """Return whether `model` is a local directory instead of a hub model."""
    return Path(model.id).is_absolute()


def fetch_model_directory(model: Model) -> Path:
    """Return the directory with the files of `model`, which are downloaded if necessary.

    Raises:
        SemdiffError: The download failed, or a local model has changed.
    """
    check_model_unchanged(model)  # on a remote worker, the same path may hold other files
    return Path(model.id) if is_local(model) else _download_snapshot(model.id, model.revision)


def check_model_unchanged(model: Model) -> None:
    """Raise `SemdiffError` if the files of a local `model` no longer match its revision.

    Unlike a hub commit, a directory can change, and the cache would return stale scores for it.
    """
    if is_local(model) and _compute_directory_hash(Path(model.id)) != model.revision:
        raise SemdiffError(
            f"The model in {model.id} is missing, or changed since its profile was fitted."
            " Run `semdiff calibrate` with it again."
        )


@cache
def _compute_directory_hash(directory: Path) -> str:
    import hashlib  # lazy, since loading OpenSSL slows `import semdiff`

    digest = hashlib.sha256()
    for path in sorted(path for pattern in _ALLOW_PATTERNS for path in directory.rglob(pattern)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _download_snapshot(model_id: str, revision: str) -> Path:
    from huggingface_hub import model_info, snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import tqdm

    class DelayedProgressBar(tqdm):
        """Prints nothing for a model that is already in the cache."""

        __init__ = partialmethod(tqdm.__init__, delay=1)

    limit_hub_timeouts()
    try:
        if try_to_load_from_cache(model_id, "config.json", revision=revision) is None:
            model_info(model_id, revision=revision)  # fails fast, whereas a download would retry
            log_status(f"downloading {model_id}, once")
        return Path(
            snapshot_download(
                model_id,
                revision=revision,
                allow_patterns=_ALLOW_PATTERNS,
                ignore_patterns=_IGNORE_PATTERNS,
                tqdm_class=DelayedProgressBar,
            )
        )
    except Exception as error:  # raised by the hub client, httpx or the OS
        raise SemdiffError(
            f"Could not get the model {model_id}@{revision[:7]}: {summarize_error(error)}\n"
            "Check its name, the network and the free disk space. To work offline, run"
            " `semdiff fetch` while online."
        ) from error


def limit_hub_timeouts() -> None:
    """Cap the hub client's timeouts, which users of a proxy set to a huge value to disable them.

    Above 2**31 milliseconds, httpcore2 raises OverflowError on every connection.
    """
    from huggingface_hub import constants

    for name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
        setattr(constants, name, min(getattr(constants, name), _MAX_TIMEOUT_SECONDS))


def summarize_error(error: BaseException) -> str:
    """Return the first line of the message of `error`, or its type's name if that is empty."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
