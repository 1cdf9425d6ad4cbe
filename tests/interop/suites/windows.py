"""The Windows binary under Wine, against its own demo server."""

import json
import time
import urllib.request
from collections.abc import Callable

from harness.cases import Case, register
from harness.errors import expect, expect_equal, expect_in
from harness.processes import LOOPBACK, WAIT_TIMEOUT, Process, free_port, is_listening
from hosts.web import listening
from wine.prefix import Windows
from wine.protected import Tokens, protected_handler

SUM = ["calculate", "expression=6*7"]
# There is no %, which Wine's cmd expands however it is escaped. tests/portable.rs has that, for the real one.
AWKWARD = ["two words", 'say "hi"', "a&echo>hit.txt", '"&echo>hit.txt&"', "^|<>()", "é 語", "", "C:\\a b\\"]


def case(body: Callable[[Windows], None]) -> None:
    register(Case(f"windows/{body.__name__}", lambda user: body(Windows(user))))


def eventually(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + WAIT_TIMEOUT
    while not holds():
        expect(time.monotonic() < deadline, f"gave up waiting for {what}")
        time.sleep(0.05)


def demo_url(windows: Windows) -> str:
    port = free_port()
    windows.start("demo", "--listen", f"{LOOPBACK}:{port}").wait_for_port(port)
    return f"http://{LOOPBACK}:{port}/mcp"


def write_launcher_with_child(windows: Windows) -> int:
    """tree.cmd serves on stdio, beside a process that never ends by itself. It lives while this port is open."""
    port = free_port()
    child = f"start /b mcpcli demo --listen {LOOPBACK}:{port} <nul >nul 2>nul"
    windows.write("tree.cmd", "@echo off", child, "mcpcli demo")
    return port


def wait_for_the_end_of(port: int) -> None:
    eventually(lambda: not is_listening(port), "the server's child to end")


def kill(windows: Windows, pid: int) -> None:
    windows.run("/f", "/pid", str(pid), program="taskkill")


@case
def stdio(windows: Windows) -> None:
    expect_equal(windows.run("call", "demo", *SUM).stdout, "42\n")
    expect_equal(windows.run("call", "mcpcli demo", "--protocol", "2025-11-25", *SUM).stdout, "42\n")
    expect_in(windows.run("call", "demo", "greet", "--answer", "name=Zoë").stdout, "Zoë")
    expect_in(windows.run("call", "demo", "get_time", "timezone=Asia/Tokyo").stdout, "+09:00")
    expect_equal(windows.run("init", "absent server", "--json", status=3).error["code"], "command-not-found")


@case
def http(windows: Windows) -> None:
    url = demo_url(windows)
    for revision in ("2026-07-28", "2025-11-25"):
        expect_equal(windows.run("call", url, "--protocol", revision, *SUM).stdout, "42\n")
    expect_in(windows.run("doctor", url).stdout, "mcpcli can use this server")


@case
def launcher_is_found_as_npx_is(windows: Windows) -> None:
    # npm puts a script for sh beside each launcher.
    windows.write("serve", "#!/bin/sh")
    windows.write("serve.cmd", "@echo off", "mcpcli %*")
    path = f"Path=C:\\{windows.folder.name};C:\\Program Files\\mcpcli;C:\\windows\\system32"
    expect_equal(windows.run("call", "serve demo", "-e", path, *SUM).stdout, "42\n")


@case
def launcher_gets_arguments_as_text(windows: Windows) -> None:
    windows.write("serve.cmd", "@echo off", "words %*", "mcpcli demo")
    expect_equal(windows.run("call", *SUM, "--", r".\serve.cmd", *AWKWARD).stdout, "42\n")
    expect_equal(windows.saved_words(), AWKWARD)
    expect(not (windows.folder / "hit.txt").exists(), "an argument was run")


@case
def check(windows: Windows) -> None:
    for server in ("demo", demo_url(windows)):
        windows.run("check", server, "--timeout", "60s", "--junit", "check.xml")
        expect_in((windows.folder / "check.xml").read_text(), 'failures="0"')


@case
def test_with_jq(windows: Windows) -> None:
    windows.write("sum.mcp", "calculate expression=6*7", 'expect tostring | test("42")', "expect snapshot")
    windows.run("test", "demo", "sum.mcp", "--update")
    windows.run("test", "demo", "sum.mcp")
    windows.write("sum.mcp", "calculate expression=6*8", "expect snapshot")
    expect_in(windows.run("test", "demo", "sum.mcp", status=1).stdout, "48")
    expect_equal(windows.run("list", "demo", "--jq", ".tools | length").stdout, "4\n")


@case
def fuzz_and_repl(windows: Windows) -> None:
    expect_in(windows.run("fuzz", "demo", "calculate", "--seed", "1").stdout, "No findings")
    expect_equal(windows.run("repl", "demo", stdin="calculate expression=6*7\r\n").stdout, "42\n")


@case
def files_are_replaced(windows: Windows) -> None:
    windows.write("out.txt", "old")
    windows.run("call", "demo", *SUM, "-o", "out.txt")
    expect_equal((windows.folder / "out.txt").read_text().strip(), "42")
    windows.run("call", "demo", *SUM, "-o", "NUL")
    windows.write("in.txt", "6*7")
    windows.run("call", "demo", "calculate", "expression@in.txt", "-o", "IN.TXT", status=2)


@case
def tap_and_show(windows: Windows) -> None:
    expect_equal(windows.run("call", "mcpcli tap --record calls.jsonl demo", *SUM).stdout, "42\n")
    expect_in(windows.run("show", "calls.jsonl").stdout, "calculate", "exited with status 0")
    expect_equal(windows.run("call", "mcpcli replay calls.jsonl", *SUM).stdout, "42\n")


@case
def tap_saves(windows: Windows) -> None:
    # The second tap tidies the folder while the first is writing there.
    first = windows.start("repl", "mcpcli tap --save demo")
    first.send("calculate expression=1+1\n")
    first.wait_until(lambda: "2" in first.stdout, "result")
    windows.run("call", "mcpcli tap --save demo", "get_time")
    expect_equal(first.finish(), 0)
    saved = sorted((windows.state / "recordings").glob("*.jsonl"))
    expect_equal(["get_time" in path.read_text().rpartition("tools/call")[2] for path in saved], [False, True])
    expect_in(windows.run("show").stdout, "calculate")


@case
def tap_exits_as_its_server_does(windows: Windows) -> None:
    windows.write("fail.cmd", "@echo off", "echo no licence>&2", "exit 7")
    expect_in(windows.run("tap", "--record", "calls.jsonl", r".\fail.cmd", status=7).stderr, "no licence")


def log_in(windows: Windows, url: str) -> Process:
    windows.variables["BROWSER"] = "words"
    login = windows.start("login", url)
    login.wait_until(lambda: (windows.folder / "words.txt").exists() and windows.saved_words(), "browser")
    urllib.request.urlopen(windows.saved_words()[0]).close()
    return login


@case
def login(windows: Windows) -> None:
    tokens = Tokens()
    url = windows.user.cleanup.enter_context(listening(protected_handler(tokens))) + "/mcp"
    expect_equal(log_in(windows, url).finish(), 0)
    expect_equal(windows.run("call", url, "whoami").stdout, "Ada\n")

    # The lock lets one of them refresh the token, and the others use what it has stored.
    tokens.revoke()
    calls = [windows.start("call", url, "whoami") for _ in range(4)]
    expect_equal([(call.finish(), call.stdout) for call in calls], [(0, "Ada\n")] * 4)
    expect_equal(tokens.issued, 2)

    windows.run("logout", url)
    left = "".join(path.read_text() for path in (windows.state / "oauth").iterdir())
    expect("-token-" not in left, "a token is still stored")


@case
def tree_ends_with_the_command(windows: Windows) -> None:
    port = write_launcher_with_child(windows)
    repl = windows.start("repl", r".\tree.cmd")
    repl.wait_for_port(port)
    expect_equal(repl.finish(), 0)
    wait_for_the_end_of(port)


@case
def tree_ends_with_ctrl_c(windows: Windows) -> None:
    port = write_launcher_with_child(windows)
    call = windows.start("call", r".\tree.cmd", "count_down", "steps=100", "delay_ms=1000")
    call.wait_for_port(port)
    call.wait_until(lambda: "progress" in call.stderr, "progress")
    call.interrupt()
    expect_equal(call.finish(), 130)
    wait_for_the_end_of(port)


@case
def tree_ends_with_a_daemon_that_is_killed(windows: Windows) -> None:
    port = write_launcher_with_child(windows)
    pid = windows.run("open", r".\tree.cmd", "--as", "d", "--json").json["pid"]
    eventually(lambda: is_listening(port), "the server's child")
    kill(windows, pid)
    wait_for_the_end_of(port)
    expect_in(windows.run("list", "@d", status=3).stderr, "its daemon was killed")
    windows.run("open", "demo", "--as", "d")
    windows.run("close", "@d")


@case
def kept_connection(windows: Windows) -> None:
    windows.write("serve.cmd", "@echo off", "echo started>&2", "mcpcli demo")
    windows.run("open", r".\serve.cmd", "--as", "d")
    calls = [windows.start("call", "@d", "calculate", f"expression={number}*2") for number in range(4)]
    expect_equal([(call.finish(), call.stdout) for call in calls], [(0, f"{number * 2}\n") for number in range(4)])
    expect_in(windows.run("call", "@d", "greet", "--answer", "name=Ada").stdout, "Ada")
    # Larger than a pipe holds, in both directions.
    windows.write("topic.txt", "x" * 2_000_000)
    expect_in(windows.run("prompt", "@d", "explain", "topic@topic.txt").stdout, "x" * 2_000_000)
    expect_in(windows.run("servers").stdout, "@d")

    logs = windows.start("logs", "@d", "--follow")
    logs.wait_until(lambda: "started" in logs.stdout, "log")
    windows.run("restart", "@d")
    expect_equal(windows.run("call", "@d", *SUM).stdout, "42\n")
    windows.run("close", "@d")
    expect_equal(logs.finish(), 0)
    expect_equal(windows.run("list", "@d", "--json", status=3).error["code"], "kept-connection")


@case
def open_reports_a_server_that_does_not_start(windows: Windows) -> None:
    expect_equal(
        windows.run("open", "absent server", "--as", "d", "--json", status=3).error["code"], "command-not-found"
    )


@case
def daemon_lets_go_of_the_callers_pipes(windows: Windows) -> None:
    expect_in(windows.run("mcpcli open demo --as d", program="capture").stdout, "@d is open")
    expect_equal(windows.run("call", "@d", *SUM).stdout, "42\n")
    windows.run("close", "@d")


@case
def hints_can_be_pasted(windows: Windows) -> None:
    windows.run("open", "demo", "--as", "d")
    hint = windows.run("open", "demo", "--as", "d", "--json", status=2).error["hint"]
    expect_in(hint, '`mcpcli close "@d"`')
    expect_in(windows.paste(hint.split("`")[1]).stdout, "@d is closed")

    [example] = [line for line in windows.run("--help").stdout.splitlines() if "expression=" in line]
    expect_in(windows.paste(example).stdout, "9")


@case
def cmd_reads_back_what_is_printed(windows: Windows) -> None:
    windows.variables["PROMPT"] = "$P$G"
    words = [word for word in AWKWARD if word.isascii()]
    properties = {f"p{index}": {"type": "string", "const": word} for index, word in enumerate(words)}
    tool = {"name": "t", "inputSchema": {"type": "object", "properties": properties, "required": list(properties)}}
    windows.write("tools.json", json.dumps({"tools": [tool]}))
    example = windows.run("describe", "tools.json", "t").stdout.splitlines()[-1]
    windows.paste(example.replace("mcpcli", "words", 1))
    expect_equal(windows.saved_words()[3:], [f"p{index}={word}" for index, word in enumerate(words)])
