"""The GitHub Action. Its steps run locally in bash, against a fake GitHub API."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml

from support.install_test_dependencies import find_actionlint
from support.runs import write_suite

EXPRESSION_PATTERN = re.compile(r"\$\{\{ (.*?) \}\}")


@pytest.fixture(scope="module")
def action(repository_root):
    return yaml.safe_load((repository_root / "action.yml").read_bytes())


class FakeGitHubHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if "=" in self.path:
            page_number = int(self.path.rpartition("=")[2])
            self.send_json(200, self.server.comments[100 * (page_number - 1) : 100 * page_number])
        else:  # a workflow's token has no access to /user
            self.send_json(403, None)

    def do_POST(self):
        comments = self.server.comments
        if not self.server.is_read_only:
            comments.append({"id": len(comments), "user": {"type": "Bot"}} | self.read_json())
        self.send_json(403 if self.server.is_read_only else 201, {})

    def do_PATCH(self):
        self.server.comments[int(self.path.rpartition("/")[2])] |= self.read_json()
        self.send_json(200, {})

    def read_json(self):
        assert self.headers["Authorization"] == "Bearer token"
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def send_json(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def github():
    with ThreadingHTTPServer(("127.0.0.1", 0), FakeGitHubHandler) as server:
        server.comments, server.is_read_only = [], False
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run_action(action, repository_root, tmp_path, github, write_file):
    """Run all steps except the model cache's. Return the last exit code and the job summary."""

    def run_steps(**inputs):
        context = {f"inputs.{name}": spec.get("default") for name, spec in action["inputs"].items()}
        context |= {f"inputs.{name}": value for name, value in inputs.items()}
        context |= {"inputs.github-token": "token", "github.event.pull_request.number": "5"}
        summary_path = write_file("summary", "")
        job_environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "GITHUB_ACTION_PATH": str(repository_root),
            "GITHUB_STEP_SUMMARY": str(summary_path),
            "GITHUB_API_URL": f"http://127.0.0.1:{github.server_port}",
            "RUNNER_TEMP": str(tmp_path),
            **dict.fromkeys(("GITHUB_REPOSITORY", "GITHUB_SERVER_URL", "GITHUB_RUN_ID"), "x"),
        }
        for step in action["runs"]["steps"]:
            if "models" in step.get("if", ""):
                continue
            environment = job_environment | {
                name: EXPRESSION_PATTERN.sub(lambda match: context[match[1]], template)
                for name, template in step["env"].items()
            }
            outputs_path = write_file("outputs", "")
            environment["GITHUB_OUTPUT"] = str(outputs_path)
            command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
            result = subprocess.run(command, env=environment, capture_output=True, text=True)
            assert result.returncode == 0 or step is action["runs"]["steps"][-1], result.stderr
            for line in outputs_path.read_text().splitlines():
                name, _, value = line.partition("=")
                context[f"steps.{step['id']}.outputs.{name}"] = value
        return result.returncode, summary_path.read_text(encoding="utf-8")

    return run_steps


def test_gate_sets_exit_code_and_single_comment_is_updated(
    run_action, github, write_bot, run_command
):
    suite = write_suite(
        [{"id": "@team `x`", "input": "Hi", "checks": {"contains": "yes"}}], "-$(touch ran) .json"
    )
    write_bot("def answer(text): return 'yes'")
    assert run_command("run", f"./{suite}", "--out", "base line.jsonl").returncode == 0
    inputs = {"suite": suite, "baseline": "base line.jsonl", "comment": "true"}
    write_bot("def answer(text): return 'MODEL TEXT'")
    exit_code, summary = run_action(**inputs)
    assert exit_code == 1
    assert summary.startswith("## semdiff compare failed")
    [comment] = github.comments
    assert "- 1 regressed: `@team  x `" in comment["body"]
    assert "MODEL TEXT" not in comment["body"]

    user_comments = [comment | {"id": index, "user": {"type": "User"}} for index in range(120)]
    github.comments[:] = [*user_comments, comment | {"id": 120}]
    exit_code, _ = run_action(**inputs, gate="none", policy="covers\n\n$.a=free\n")
    assert exit_code == 0
    updated_ids = [entry["id"] for entry in github.comments if "semdiff passed" in entry["body"]]
    assert (updated_ids, len(github.comments)) == ([120], 121)
    assert not Path("ran").exists()


def test_missing_verdict_fails_job_even_if_comment_is_rejected(
    run_action, github, write_bot, write_file
):
    github.is_read_only = True
    inputs = {
        "suite": write_suite([{"id": 1, "input": "Hi"}]),
        "baseline": "baseline.jsonl",
        "gate": "none",
    }
    exit_code, summary = run_action(**inputs)
    assert exit_code == 2
    assert "no verdict" in summary

    write_file("baseline.jsonl", '{"id": 1, "output": "Hello"}')
    write_bot("def answer(text): raise OSError('down')")
    exit_code, summary = run_action(**inputs)
    assert exit_code == 2
    assert "OSError('down')" in summary


def test_scripts_receive_inputs_only_through_environment(action):
    assert not any("${{" in step.get("run", "") for step in action["runs"]["steps"])


def test_actionlint_accepts_action_and_workflows(action, repository_root, write_file):
    if not (actionlint_directory := find_actionlint()):
        pytest.skip("needs actionlint, which tests/support/install_test_dependencies.py installs")
    # actionlint checks an action's metadata where a workflow uses it, and steps only in a workflow.
    write_file("action.yml", (repository_root / "action.yml").read_bytes())
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    steps = [*action["runs"]["steps"], {"uses": "./", "with": {"suite": "a", "baseline": "b"}}]
    outputs = {name: spec["value"] for name, spec in action["outputs"].items()}
    jobs = {"all": {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": steps}}
    write_file(
        ".github/workflows/steps.yml",
        yaml.dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": jobs}),
    )
    write_file(
        ".github/workflows/ci.yml", (repository_root / ".github/workflows/ci.yml").read_bytes()
    )
    documentation = (repository_root / "docs/how-to/ci.md").read_text(encoding="utf-8")
    workflows = re.findall(r'```yaml title="(\.github/.*?)"\n(.*?)```', documentation, re.DOTALL)
    assert workflows
    for name, workflow in workflows:
        write_file(name, re.sub(r"\S+/semdiff@\S+", "./", workflow))
    write_file(".git/HEAD", "")
    environment = os.environ | {"PATH": f"{actionlint_directory}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(["actionlint"], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
