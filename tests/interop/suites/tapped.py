"""The Python SDK's client, programs/sdk_host.py, on server-everything: directly, through `tap`, and from `replay`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import packages
from harness.bench import environment
from harness.cases import on
from harness.errors import expect, expect_equal, expect_in
from harness.paths import PROGRAMS
from harness.processes import LOOPBACK, Process, Words, free_port
from harness.servers import SERVERS, named
from harness.user import User

everywhere = on(*named("everything/"))
Results = dict[str, Any]


@dataclass(frozen=True)
class Tapped:
    results: Results
    recording: Path


# One conversation through the tap serves all the cases of a server.
_TAPPED: dict[str, Tapped] = {}


def host(user: User, transport: str, *target: str | Path) -> Results:
    words = [packages.python_with_sdk("2.4.1"), PROGRAMS / "sdk_host.py", transport, *target]
    with Process(words, user.home, environment(user.home)) as process:
        expect(process.finish() == 0, f"the host failed: {process.command}\n{process.stderr[-3000:]}")
        return json.loads(process.stdout)


def host_through_listener(user: User, words: Words, transport: str, path: str) -> Results:
    port = free_port()
    listener = user.start(*words, "--listen", f"{LOOPBACK}:{port}")
    listener.wait_for_port(port)
    results = host(user, transport, f"http://{LOOPBACK}:{port}{path}")
    listener.interrupt()
    listener.finish()
    expect("warning:" not in listener.stderr, "wanted no warning")
    return results


def tapped(user: User) -> Tapped:
    if user.server_name not in _TAPPED:
        server, recording = SERVERS[user.server_name], user.home / "tapped.jsonl"
        tap = ["tap", "--record", recording]
        if server.path:
            results = host_through_listener(user, [*tap, user.server], server.transport, server.path)
        else:
            results = host(user, "stdio", user.bench.binary, *tap, "--", *server.command())
        _TAPPED[user.server_name] = Tapped(results, recording)
    return _TAPPED[user.server_name]


def expect_same(actual: Results, wanted: Results) -> None:
    expect_equal(sorted(actual), sorted(wanted))
    for name, result in wanted.items():
        expect(actual[name] == result, f"{name}: wanted {result!r:.500}, got {actual[name]!r:.500}")


def report(user: User, *words: str | Path) -> str:
    process = user.start(*words)
    expect_equal((process.finish(), process.stderr), (0, ""))
    return process.stdout


@everywhere
def tap_changes_nothing(user: User) -> None:
    server = SERVERS[user.server_name]
    direct = host(user, server.transport, *([user.server] if server.path else server.command()))
    expect_equal(direct["steps"], [[1, 3], [2, 3], [3, 3]])
    expect_in(json.dumps(direct["elicitation"]), "Ada")
    expect_in(json.dumps(direct["sampling"]), "Good day")
    expect_equal(direct["refusal"]["code"], -32602)
    expect_same(tapped(user).results, direct)


@everywhere
def replay_on_stdio(user: User) -> None:
    session = tapped(user)
    expect_same(host(user, "stdio", user.bench.binary, "replay", session.recording), session.results)


@everywhere
def replay_on_http(user: User) -> None:
    session = tapped(user)
    expect_same(host_through_listener(user, ["replay", session.recording], "http", "/mcp"), session.results)


@everywhere
def show_pairs_every_request(user: User) -> None:
    recording = tapped(user).recording
    rows = [json.loads(line) for line in report(user, "show", recording, "--json").splitlines()]
    calls = [row for row in rows if row["type"] == "call"]
    expect_equal(len(calls), 16)
    # The client's probe for a newer revision, and its read of a missing resource.
    unhappy = [(call["method"], call["outcome"]) for call in calls if call["outcome"] != "ok"]
    expect_equal(unhappy, [("server/discover", "error"), ("resources/read", "error")])
    questions = [call["method"] for call in calls if call["from"] == "server"]
    expect_equal(questions, ["elicitation/create", "sampling/createMessage"])
    expect_equal([call["progress"] for call in calls if call["progress"]], [3])
    expect_equal([row for row in rows if row.get("failure")], [])
    expect_in(report(user, "show", recording), "tools/call trigger-long-running-operation", "elicitation/create")


@everywhere
def trace_blames_no_client(user: User) -> None:
    rules = json.loads(report(user, "check", "--trace", tapped(user).recording, "--json"))["rules"]
    expect_equal([found for rule in rules for found in rule["evidence"] if found["side"] != "server"], [])
    passed = {rule["id"] for rule in rules if rule["verdict"] == "pass"}
    judged = {"client-handshake", "client-request-id", "progress-token", "question-capability"}
    expect_equal(judged - passed, set())
