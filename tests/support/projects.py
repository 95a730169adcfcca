"""A temporary project that uses the plugin, with replies that a test can change between runs."""

import json

import yaml

# Each test module starts with this. `bot(key)` returns the reply that `write_replies` stored.
MODULE_HEADER = """
import json, pathlib, pytest

def bot(question):
    return json.loads(pathlib.Path(__file__).with_name("replies.json").read_text())[question]
"""


class Project:
    """A pytester directory. `flags` are passed to every pytest run in it."""

    def __init__(self, pytester):
        self._pytester = pytester
        self.path = pytester.path
        self.flags = []
        self.write_settings()

    def write_settings(self, settings=""):
        """Write pyproject.toml, with `settings` as the body of `[tool.semdiff]`."""
        self._pytester.makepyprojecttoml(f"[tool.pytest.ini_options]\n[tool.semdiff]\n{settings}")

    def write_tests(self, source, module="test_bot.py"):
        (self.path / module).write_text(MODULE_HEADER + source, encoding="utf-8")

    def write_replies(self, **replies):
        (self.path / "replies.json").write_text(json.dumps(replies))

    def write_golden_tests(self, options="", **replies):
        """Write `replies`, and a `test_KEY` for each. `options` is source code for its call."""
        tests = (
            f"def test_{key}(semantic_golden):\n    semantic_golden(bot('{key}'), {options})\n"
            for key in replies
        )
        self.write_tests("".join(tests))
        self.write_replies(**replies)

    def record_goldens(self, options="", **replies):
        self.write_golden_tests(options, **replies)
        self.run_pytest("--semdiff-record").assert_outcomes(passed=len(replies))

    def run_pytest(self, *arguments):
        arguments = (*self.flags, *arguments)
        plugin_flags = ("-p", "xdist") if "-n" in arguments else ()
        return self._pytester.runpytest_subprocess(*plugin_flags, *arguments, timeout=120)

    def get_golden_path(self, key):
        return self.path / f"__goldens__/test_bot/test_{key}.yaml"

    def read_golden(self, key):
        return yaml.safe_load(self.get_golden_path(key).read_bytes())

    def read_golden_files(self):
        """Return the bytes of each file under a `__goldens__` directory, by file name."""
        paths = self.path.glob("**/__goldens__/**/*")
        return {path.name: path.read_bytes() for path in paths if path.is_file()}

    def list_pending_files(self):
        return list(self.path.glob(".semdiff/*.yaml"))

    def read_reviewed_pairs(self):
        path = self.path / "semdiff-pairs.jsonl"
        return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []
