"""Compares what each real host gives its model with what mcpcli predicts.

A case is one run of a host, on a batch of servers. $MCPCLI_CATALOGUES may name a folder of saved tool lists, as
`list --json` prints them, to be compared too.
"""

import json
import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import ClassVar

from harness import packages
from harness.bench import environment
from harness.cases import Case, register
from harness.errors import expect
from harness.paths import PINS
from harness.processes import Process
from harness.user import User
from hosts.model import Plan, Seen
from hosts.observe import Job, entries, observe
from hosts.recipes import RECIPES
from hosts.scripted import VARIABLES, Json, Script
from hosts.scripts import BATCHES, MARK
from hosts.web import listening, script_handler

DEMO_CALLS: dict[str, Json] = {"calculate": {"expression": f"{MARK}*1"}, "count_down": {"steps": 1, "delay_ms": 0}}
# A text that is cut is compared by its length, since it has a path and counts in it.
CUT_TOLERANCE = 0.15
LONG_TEXT = 2000
MAX_SHOWN = 40
# mcpcli mostly waits for these servers.
SIDE_BY_SIDE = 6
# The scripts in which the model cannot tell that something was lost, or in which that is meant.
NOT_LOST = {"apponly", "empty"}
NO_VALID_ARGUMENTS = {"opencode": {"anyof", "combined", "loosearms", "unusual"}}


class Predictor:
    """Asks mcpcli about one host."""

    # One `check` of a server gives the verdicts of all the hosts.
    verdicts: ClassVar[dict[str, dict[str, str]]] = {}

    def __init__(self, user: User, host: str, config: Path) -> None:
        self.user = user
        self.host = host
        self.config = config

    def run(self, command: str, server: str, *words: str) -> tuple[int, Json]:
        line = [str(self.user.bench.binary), command, server, *words, "--config", str(self.config), "--json"]
        with Process(line, self.user.home, environment(self.user.home) | VARIABLES) as process:
            return process.finish(), json.loads(process.stdout or "{}")

    def tools(self, server: str) -> list[Json]:
        return list(self.run("list", server, "tools", "--host", self.host)[1].get("tools", []))

    def result(self, server: str, tool: str, arguments: Json) -> str | None:
        """None if the call fails in the host."""
        _, result = self.run("call", server, tool, json.dumps(arguments), "--host", self.host)
        return str(result["content"][0]["text"]) if result else None

    def verdict(self, script: Script) -> str:
        key = f"{script.transport}/{script.name}"
        if key not in self.verdicts:
            _, report = self.run("check", script.name, *(f"--call={tool}" for tool in script.results))
            self.verdicts[key] = {host["id"]: host["verdict"] for host in report.get("hosts", [])}
        return self.verdicts[key].get(self.host, "missing")


def tool_differences(seen: Seen, predicted: list[Json], tally: Counter[str]) -> list[str]:
    # A tool that comes after a call is not in the list that mcpcli reads.
    actual = {tool["name"]: tool for tool in seen.tools if not tool["name"].endswith("_late")}
    ours = {tool["name"]: tool for tool in predicted}
    differences = []
    for name in sorted(actual.keys() | ours.keys()):
        tally["tools"] += 1
        if name not in ours or name not in actual:
            differences.append(f"{name} is only {'predicted' if name in ours else 'offered'}")
        elif members := [key for key in ("parameters", "description") if actual[name][key] != ours[name][key]]:
            differences += [
                f"{name}: {key} {actual[name][key]!r:.600}, predicted {ours[name][key]!r:.600}" for key in members
            ]
        else:
            tally["same tools"] += 1
    return differences


def comparable(text: str) -> object:
    """Without the times and paths of one run, and for JSON without the order of its members."""
    text = re.sub(r"Wall time: \S+|/\S*/tool-results/[^\s\]]+|<file>|, \d+ bytes|\[SYSTEM: .*\]\n", "", text).strip()
    try:
        value = json.loads(text)
    except ValueError:
        return text
    return {"content": [], **value} if isinstance(value, dict) else value


def is_same_result(actual: str, predicted: str | None) -> bool:
    if predicted is None:
        return MARK not in actual
    if "<file>" in predicted and MARK not in predicted:
        return MARK not in actual
    if len(actual) > LONG_TEXT and re.search("<file>|tokens truncated", predicted):
        return abs(len(predicted) / len(actual) - 1) < CUT_TOLERANCE
    return comparable(actual) == comparable(predicted)


def is_broken(host: str, script: Script, seen: Seen) -> bool:
    """Whether the model is short of a tool, or of a result."""
    if script.name in NOT_LOST:
        return False
    wanted = len(script.tools) + ("late" in script.quirks)
    has_lost_result = any(MARK not in seen.results.get(tool, "") for tool in script.results)
    return len(seen.tools) < wanted or has_lost_result or script.name in NO_VALID_ARGUMENTS.get(host, ())


def is_plainly_degraded(script: Script, seen: Seen) -> bool:
    """Whether the model is short of lines of the instructions, of a description or of a text."""
    given = (script.overrides.get("initialize", {}).get("instructions") or "").count("\n")
    texts = {tool: result for tool, result in script.results.items() if "structuredContent" not in result}
    pairs = [(script.tools, seen.tools), *((result, seen.results.get(tool)) for tool, result in texts.items())]
    return seen.instructions < given or any(str(got).count(MARK) < str(sent).count(MARK) for sent, got in pairs)


def verdict_differences(predictor: Predictor, script: Script, seen: Seen) -> list[str]:
    verdict = predictor.verdict(script)
    if is_broken(predictor.host, script, seen):
        allowed = ["broken"]
    else:
        allowed = ["degraded"] if is_plainly_degraded(script, seen) else ["works", "degraded"]
    return [] if verdict in allowed else [f"the verdict is {verdict}, not {' or '.join(allowed)}"]


def compare(host: str, scripts: list[Script], user: User, has_demo: bool = False) -> None:
    node_modules, node_folder = packages.host(host)
    calls: dict[str, dict[str, Json]] = {script.name: {tool: {} for tool in script.results} for script in scripts}
    commands = {"demo": [str(user.bench.binary), "demo"]} if has_demo else {}
    if has_demo:
        calls["demo"] = DEMO_CALLS
    plan = Plan(calls, settle_seconds=2 + max((script.start_seconds for script in scripts), default=0))
    job = Job(host, str(node_modules), str(node_folder), scripts, commands, plan)
    observed = observe(job)

    tallies: dict[str, Counter[str]] = {name: Counter() for name in observed}
    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        found = {name: pool.submit(compare_server, user, job, name, observed[name], tallies[name]) for name in observed}
    differences = [f"{name}: {difference}" for name, future in found.items() for difference in future.result()]
    tally = sum(tallies.values(), Counter[str]())
    print(
        "      "
        + ", ".join(f"{tally[f'same {kind}']} of {tally[kind]} {kind}" for kind in ("tools", "results", "verdicts"))
    )
    expect(not differences, "\n".join(differences[:MAX_SHOWN]))


def compare_server(user: User, job: Job, name: str, seen: Seen, tally: Counter[str]) -> list[str]:
    with listening(script_handler(job.scripts)) as origin:
        folder = user.home / name
        folder.mkdir()
        config = folder / "servers.json"
        config.write_text(json.dumps({"mcpServers": {name: entries(job, folder, origin)[name].usual()}}))
        predictor = Predictor(user, job.host, config)
        differences = tool_differences(seen, predictor.tools(name), tally)
        # The verdict comes first, since a call changes a server that adds a tool late.
        for script in [script for script in job.scripts if script.name == name]:
            wrong = verdict_differences(predictor, script, seen)
            tally.update({"verdicts": 1, "same verdicts": not wrong})
            differences += wrong
        for tool, actual in seen.results.items():
            predicted = predictor.result(name, tool, job.plan.calls[name][tool])
            is_same = is_same_result(actual, predicted)
            tally.update({"results": 1, "same results": is_same})
            if not is_same:
                differences.append(f"{tool} gave {actual!r:.400}, predicted {predicted!r:.400}")
    return differences


def demo(host: str, user: User) -> None:
    compare(host, [], user, has_demo=True)
    process = user.start("check", "demo", "--json", "--host", host, "--call=calculate expression=1", "--call=get_time")
    expect(process.finish() == 0, "demo is broken")
    [version] = [row["version"] for row in json.loads(process.stdout)["hosts"] if row["id"] == host]
    pin = (PINS / f"host-{host}.txt").read_text().strip()
    expect(pin.endswith(f"@{version}"), f"the profile is of {version}, and {pin} was run")


def catalogues() -> list[Script]:
    folder = os.environ.get("MCPCLI_CATALOGUES")
    files = sorted(Path(folder).glob("*.json")) if folder else []
    return [Script(re.sub(r"[\W_]", "", file.stem), json.loads(file.read_text())["tools"]) for file in files]


def register_cases() -> None:
    batches = BATCHES | {"catalogues": catalogues()}
    for host in RECIPES:
        register(Case(f"{host}/demo", partial(demo, host)))
        for name, scripts in batches.items():
            if scripts:
                register(Case(f"{host}/{name}", partial(compare, host, scripts)))


register_cases()
