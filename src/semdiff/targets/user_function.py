"""Imports a user's function by name, and converts its exceptions to request errors."""

import inspect
import pkgutil
import sys
import traceback
from annotationlib import Format
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from semdiff.targets.target import RequestError


class UserFunction:
    """The function that `name` refers to, as `MODULE:FUNCTION` or `FILE.py:FUNCTION`.

    Prepends the working directory, and the directory of any `FILE.py`, to `sys.path`.

    Attributes:
        keyword_names: The names of the function's parameters after the first.

    Raises:
        RequestError: `name` is malformed, cannot be imported, or is not callable.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        source, _, attribute = name.rpartition(":")
        if not source:
            raise RequestError(f"Expected MODULE:FUNCTION, as in {name}:answer.")
        is_file = source.endswith(".py")
        sys.path.insert(0, str(Path.cwd()))
        if is_file:
            sys.path.insert(0, str(Path(source).absolute().parent))
        module_name = Path(source).stem if is_file else source
        with self.convert_errors():
            self._function: Callable[..., Any] = pkgutil.resolve_name(f"{module_name}:{attribute}")
        # Otherwise v1/bot.py would also reply for v2/bot.py, and no difference could be detected.
        if is_file and not _is_loaded_from(module_name, Path(source)):
            raise RequestError(
                f"{source} cannot be loaded: the module name {module_name} is already in use."
            )
        if not callable(self._function):
            raise RequestError(f"{name} is not a function.")
        # Evaluating an annotation that is imported under TYPE_CHECKING would raise NameError.
        signature = inspect.signature(self._function, annotation_format=Format.FORWARDREF)
        self.keyword_names = list(signature.parameters)[1:]

    def __call__(self, argument: Any, **keywords: Any) -> Any:
        """Call the function with `argument`, and with those `keywords` that it declares."""
        declared = {name: value for name, value in keywords.items() if name in self.keyword_names}
        return self._function(argument, **declared)

    @contextmanager
    def convert_errors(self) -> Iterator[None]:
        """Re-raise an exception of the user's code as a `RequestError` with its file and line.

        The error is not retryable: the function's own client retries, and the call may have had
        side effects.
        """
        try:
            yield
        except (Exception, SystemExit) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            message = f"{self._name} raised {error!r}"
            if not frame.filename.startswith("<"):
                message += f" at {frame.filename}:{frame.lineno}"
            raise RequestError(message) from error


def _is_loaded_from(module_name: str, path: Path) -> bool:
    module_file = getattr(sys.modules[module_name], "__file__", None)
    return module_file is not None and Path(module_file).resolve() == path.resolve()
