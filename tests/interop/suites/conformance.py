"""The official client conformance suite, one case for each scenario that a revision requires.

The suite runs programs/conformance_adapter.py as its client. A case is stricter than the suite's own score: a
warning fails it, and so does a command that ends with the wrong exit status.
"""

import functools
import json
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from harness import packages
from harness.bench import Bench, environment
from harness.cases import Case, register
from harness.errors import expect
from harness.paths import PROGRAMS
from harness.processes import Process
from harness.user import User

OLDEST_NODE = 22
# How many scenarios each revision requires of a client.
REQUIRED = {"2025-11-25": 18, "2026-07-28": 32}
# `--requirements` runs these extensions too, and does not score them.
EXTENSIONS = {"2025-11-25": ["auth/client-credentials-basic", "auth/client-credentials-jwt"]}
# In seconds, for all the scenarios of a revision: the suite starts them at once, and the adapters take turns.
TIME_LIMIT = 300


@dataclass(frozen=True)
class Judgement:
    results: Path
    log: str


def judge_command() -> list[str]:
    return packages.node_command("conformance", OLDEST_NODE)


def required_scenarios(revision: str) -> list[str]:
    requirements = Path(judge_command()[-1]).parents[1] / "requirements" / f"{revision}.yaml"
    client_section = requirements.read_text().partition("\nclient:\n")[2].partition("\nnot_scored:")[0]
    scenarios = re.findall(r"^  - (\S+)", client_section, re.MULTILINE)
    assert len(scenarios) == REQUIRED[revision], f"{requirements} lists {len(scenarios)} client scenarios"
    return scenarios


@functools.cache
def judge(bench: Bench, *selection: str) -> Judgement:
    packages.program("curl", "install it; it plays the browser")
    results = bench.folder / "-".join(selection).replace("/", "-").lstrip("-")
    adapter = shlex.join([sys.executable, str(PROGRAMS / "conformance_adapter.py")])
    flags = ["--command", adapter, "--output-dir", str(results), "--timeout", str(TIME_LIMIT * 1000)]
    env = environment(bench.folder) | {"MCPCLI": str(bench.binary), "TMPDIR": str(bench.folder)}
    with Process([*judge_command(), "client", *selection, *flags], bench.folder, env) as process:
        process.finish(TIME_LIMIT + 30)
        return Judgement(results, process.stdout + process.stderr)


def expect_pass(revision: str, scenario: str, user: User) -> None:
    if user.bench.is_filtered:
        judgement = judge(user.bench, "--scenario", scenario, "--spec-version", revision, "--force")
    else:
        judgement = judge(user.bench, "--requirements", revision)
    # A scenario's folder is its name and a timestamp.
    found = list(judgement.results.glob(f"{scenario}-????-??-??T*/checks.json"))
    expect(found, f"the suite left no result\n{judgement.log[-2000:]}")
    checks = json.loads(found[0].read_text())
    failures = [
        f"{check['status']} {check['id']}: {check.get('errorMessage') or check['description']}"
        for check in checks
        if check["status"] in ("FAILURE", "WARNING")
    ]
    if not any(check["status"] == "SUCCESS" for check in checks):
        failures.append("no check succeeded")
    if found[0].with_name("stdout.txt").read_text() != "done\n":
        failures.append("the adapter did not finish")
    expect(not failures, "\n".join([*failures, found[0].with_name("stderr.txt").read_text()[-3000:]]))


for _revision in REQUIRED:
    for _scenario in required_scenarios(_revision) + EXTENSIONS.get(_revision, []):
        register(Case(f"{_revision}/{_scenario}", functools.partial(expect_pass, _revision, _scenario)))
