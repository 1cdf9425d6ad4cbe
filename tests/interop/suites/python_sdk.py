"""Three releases of the Python SDK, on each transport that they have. The servers are programs/sdk_*.py."""

import json
import os

from harness.cases import on
from harness.errors import Failure, expect, expect_equal, expect_in
from harness.processes import LOOPBACK
from harness.servers import SERVERS, named
from harness.user import User

from .shared import expect_clean_bill, expect_identity, names

everywhere = on(*named("python-"))
on_newest = on(*named("python-2.4.1/"))
stateless = on("python-2.4.1/stdio", "python-2.4.1/http")
EVERY_BYTE = bytes(range(256))
SHORT_SESSIONS = 30
INTERRUPTED_CALLS = 5


@everywhere
def init(user: User) -> None:
    expect_equal(expect_identity(user, "interop")["instructions"], "A server for tests.")


@everywhere
def doctor(user: User) -> None:
    # This release does not exit when its stdin closes.
    expect_clean_bill(user, *(["exit"] if user.server_name == "python-1.6.0/stdio" else []))


@everywhere
def catalogue(user: User) -> None:
    found = user.run("list", "--json").json
    expect({"add", "ship", "picture"} <= names(found["tools"]), "a tool is missing")
    expect_equal(names(found["resources"], "uri"), {"notes://motto", "notes://bytes"})
    expect_equal(names(found["resourceTemplates"], "uriTemplate"), {"notes://people/{name}"})
    expect_equal(names(found["prompts"]), {"review"})
    expect_in(user.run("describe", "ship").stdout, "city", "zip", "fast", "mcpcli call")


@everywhere
def call(user: User) -> None:
    expect_equal(user.run("call", "add", "a=9007199254740993", "b=2").stdout, "9007199254740995\n")
    words = ["order.address.city=Oslo", "order.address.zip=007", "order.count=2", "order.tags=a", "order.floor=3"]
    order = {"address": {"city": "Oslo", "zip": "007"}, "count": 2, "tags": ["a"], "speed": "slow", "floor": 3}
    expect_equal(user.run("call", "ship", *words).json, order)


@everywhere
def refusals(user: User) -> None:
    words = ["order.address.city=Oslo", "order.count=0", "order.speed=warp"]
    error = user.fails("call", "ship", *words, status=2, code="invalid-arguments")
    expect_in(error, "order.address.zip", "order.count", "order.speed")
    user.fails("call", "explode", status=1, code="tool-error")


@everywhere
def progress(user: User) -> None:
    output = user.run("call", "count")
    expect_equal(output.stdout, "counted\n")
    expect_in(output.stderr, "progress: 1")


@everywhere
def binary_content(user: User) -> None:
    user.run("call", "picture", "-o", "picture.png")
    user.run("read", "notes://bytes", "-o", "bytes")
    for name in ("picture.png", "bytes"):
        expect_equal((user.home / name).read_bytes(), EVERY_BYTE)


@everywhere
def read_prompt_and_raw(user: User) -> None:
    expect_equal(user.run("read", "notes://motto").stdout, "Grüße, 世界\n")
    expect_equal(user.run("read", "notes://people/{name}", "name=Ada").stdout, "About Ada\n")
    expect_equal(user.run("prompt", "review", "code=42").stdout, "[user]\nBe kind about 42\n")
    result = user.run("raw", "tools/call", "name=add", 'arguments:={"a":1,"b":2}').json
    expect_equal(result["content"][0]["text"], "3")


@on("python-2.4.1/stdio", "python-1.9.4/stdio", "python-1.6.0/stdio")
def server_ends_with_the_command(user: User) -> None:
    pid = user.run("call", "pid").json
    try:
        os.getpgid(pid)
    except ProcessLookupError:
        return
    raise Failure(f"process {pid} is still there")


def use_own_replica(user: User, replica: int) -> None:
    """For a case that might kill its server, so that it fails no other."""
    user.address = f"http://{LOOPBACK}:{user.bench.port(user.server_name, replica)}{SERVERS[user.server_name].path}"


@on("python-1.9.4/http")
def short_sessions_leave_the_server_alive(user: User) -> None:
    """This release dies, for all its clients, of a DELETE that comes right behind a notification."""
    use_own_replica(user, 8)
    for _ in range(SHORT_SESSIONS):
        user.run("init")
        user.run("raw", "notifications/roots/list_changed")
        user.run("repl")
    expect_equal(user.run("call", "add", "a=1", "b=2").stdout, "3\n")


@on("python-1.9.4/http")
def interrupted_calls_leave_the_server_alive(user: User) -> None:
    use_own_replica(user, 9)
    for _ in range(INTERRUPTED_CALLS):
        call = user.start("call", user.server, "stall")
        call.wait_until(lambda call=call: "progress: 1" in call.stderr, "progress")
        call.interrupt()
        expect_equal(call.finish(), 130)
    expect_equal(user.run("call", "add", "a=1", "b=2").stdout, "3\n")


@on("python-1.9.4/http")
def redirect_to_trailing_slash(user: User) -> None:
    endpoint = user.server
    user.address = endpoint.removesuffix("/")
    expect_equal(user.run("call", "add", "a=1", "b=2", warns=endpoint).stdout, "3\n")


@on_newest
def audio_and_structured_content(user: User) -> None:
    expect_in(user.run("call", "sound").stdout, "[audio audio/wav, 256 B]")
    expect_equal(user.run("call", "add", "a=1", "b=2", "--json").json["structuredContent"], {"result": 3})


@on_newest
def elicitation(user: User) -> None:
    expect_equal(user.run("call", "book", "--answer", "guest=Ada").stdout, "2 seats for Ada\n")
    expect_equal(user.run("call", "book", "--accept-defaults").stdout, "2 seats for nobody\n")
    expect_equal(user.run("call", "book", warns="--answer").stdout, "decline\n")


@on_newest
def roots(user: User) -> None:
    expect_equal(user.run("call", "folders", "--root", ".").stdout, f"{user.home.as_uri()}\n")


WELCOME = ["welcome", "--answer", "guest=Ada", "--sampling-reply", "Hello", "-v"]


@stateless
def input_required_twice(user: User) -> None:
    output = user.run("call", *WELCOME)
    expect_equal(output.stdout, "Hello, Ada\n")
    expect_equal(output.stderr.count('"input_required"'), 2)


@stateless
def input_required_unanswered(user: User) -> None:
    output = user.run("call", "welcome", "--accept-defaults", "--json", status=1, warns="--sampling-reply")
    expect_equal(output.error["code"], "unanswered")
    expect_in(output.error["hint"], "--sampling-reply")
    expect_in(user.fails("call", "folders", status=1, code="rpc-missing-capability"), "--root")


@stateless
def questions_after_a_handshake(user: User) -> None:
    output = user.run("call", *WELCOME, "--protocol", "2025-11-25")
    expect_equal(output.stdout, "Hello, Ada\n")
    expect_equal(output.stderr.count('"input_required"'), 0)


@on("python-2.4.1/http")
def mirrored_header(user: User) -> None:
    expect_equal(user.run("call", "route", "region=north").stdout, "north\n")
    expect_equal(user.run("call", "route", "region=世界").stdout, "=?base64?5LiW55WM?=\n")


@on("python-2.4.1/http")
def watch(user: User) -> None:
    watcher = user.start("watch", user.server, "notes://motto", "--json", "-v")
    watcher.wait_until(lambda: "notifications/subscriptions/acknowledged" in watcher.stderr, "subscription")
    user.run("call", "touch")
    watcher.wait_until(lambda: "notifications/resources/updated" in watcher.stdout, "update")
    watcher.interrupt()
    expect_equal(watcher.finish(), 130)
    expect_equal(json.loads(watcher.stdout.splitlines()[-1])["params"]["uri"], "notes://motto")
