"""Renders the README's screenshot from a real comparison. Run it when the failure text changes."""

import io
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

FILES = {
    "before.txt": "You can return it within two weeks. You need the receipt.",
    "after.txt": "Sure! You can return it within 14 days. You don't need the receipt.",
}
COMMAND = ["semdiff", "diff", *FILES]


def capture_output() -> str:
    """Return the stdout of `COMMAND`. It runs in a pseudo-terminal, so that it uses colors."""
    output = b""
    parent_fd, child_fd = pty.openpty()
    with TemporaryDirectory() as directory:
        for name, text in FILES.items():
            Path(directory, name).write_text(text, encoding="utf-8")
        command, environment = [sys.executable, "-m", *COMMAND], os.environ | {"NO_COLOR": ""}
        with subprocess.Popen(command, cwd=directory, stdout=child_fd, env=environment) as process:
            os.close(child_fd)
            with suppress(OSError):  # Linux signals the end of the output with EIO
                while chunk := os.read(parent_fd, 4096):
                    output += chunk
    os.close(parent_fd)
    if process.returncode != 1:
        sys.exit(f"Expected exit code 1 from the comparison, but got {process.returncode}.")
    return output.decode().replace("\r\n", "\n").rstrip()


def render_svg(ansi_text: str) -> str:
    text = Text.from_ansi(ansi_text)
    width = max(map(len, text.plain.splitlines()))
    console = Console(record=True, width=width, file=io.StringIO())
    console.print(text)
    svg = console.export_svg(title=" ".join(COMMAND), theme=MONOKAI, unique_id="failure")
    # Without the web font, the SVG loads no external resource.
    return re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)


if __name__ == "__main__":
    svg_path = Path(__file__).with_name("failure.svg")
    svg_path.write_text(render_svg(capture_output()), encoding="utf-8")
