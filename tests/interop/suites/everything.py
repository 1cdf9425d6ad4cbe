"""The TypeScript SDK's server-everything, on each transport."""

import base64
import json

from harness.cases import on
from harness.errors import expect, expect_equal, expect_in
from harness.servers import named
from harness.user import User

from .shared import expect_clean_bill, expect_identity, names

everywhere = on(*named("everything/"))
DOCUMENT = "demo://resource/static/document/features.md"
TEXT_TEMPLATE = "demo://resource/dynamic/text/{resourceId}"


@everywhere
def init(user: User) -> None:
    found = expect_identity(user, "mcp-servers/everything")
    expect_equal(found["capabilities"]["resources"]["subscribe"], True)
    expect_in(found["instructions"], "Everything Server")


@everywhere
def pinned_revisions(user: User) -> None:
    for revision in ("2024-11-05", "2025-03-26", "2025-06-18"):
        expect_equal(user.run("init", "--protocol", revision, "--json").json["protocolVersion"], revision)


@everywhere
def doctor(user: User) -> None:
    expect_clean_bill(user)


@everywhere
def catalogue(user: User) -> None:
    found = user.run("list", "--json").json
    expect({"echo", "get-sum", "simulate-research-query"} <= names(found["tools"]), "a tool is missing")
    expect(DOCUMENT in names(found["resources"], "uri"), "a resource is missing")
    expect(TEXT_TEMPLATE in names(found["resourceTemplates"], "uriTemplate"), "a template is missing")
    expect_equal(names(found["prompts"]), {"simple-prompt", "args-prompt", "completable-prompt", "resource-prompt"})
    expect_in(user.run("list", "tools").stdout, "get-sum a=<number> b=<number>", "Returns the sum of two numbers")
    expect_in(user.run("describe", "get-structured-content").stdout, "Los Angeles", "humidity", "mcpcli call")


@everywhere
def call(user: User) -> None:
    expect_equal(user.run("call", "get-sum", "a=2", "b=0.5").stdout, "The sum of 2 and 0.5 is 2.5.\n")
    expect_equal(user.run("call", "echo", "message=007").stdout, "Echo: 007\n")
    long_text = "Grüße, 世界\n" * 20_000
    expect(user.run("call", "echo", "message@-", stdin=long_text).stdout == f"Echo: {long_text}", "the text changed")


@everywhere
def refusals(user: User) -> None:
    expect_in(user.fails("call", "get-sum", "a=1", status=2, code="invalid-arguments"), "required")
    expect_in(user.fails("call", "get-resource-links", "count=11", status=2, code="invalid-arguments"), "10")
    expect_in(user.fails("call", "get-sun", status=2, code="unknown-name"), "get-sum")
    user.fails("call", "get-sum", "a=1", "--no-validate", status=1, code="tool-error")


@everywhere
def image(user: User) -> None:
    expect_in(user.run("call", "get-tiny-image").stdout, "[image image/png")
    sent = user.run("call", "get-tiny-image", "--json").json["content"][1]["data"]
    user.run("call", "get-tiny-image", "-o", "logo.png")
    expect_equal((user.home / "logo.png").read_bytes(), base64.b64decode(sent))


@everywhere
def other_content(user: User) -> None:
    expect_in(user.run("call", "get-resource-links", "count=2").stdout, "[link] demo://resource/dynamic/text/2")
    embedded = user.run("call", "get-resource-reference", "resourceId=4").stdout
    expect_in(embedded, "[resource demo://resource/dynamic/text/4]", "Resource 4: This is a plaintext resource")
    weather = user.run("call", "get-structured-content", "location=Chicago", "--json").json["structuredContent"]
    expect_equal(weather, {"temperature": 36, "conditions": "Light rain / drizzle", "humidity": 82})


@everywhere
def read(user: User) -> None:
    expect_in(user.run("read", DOCUMENT).stdout, "# Everything Server")
    expect_in(user.run("read", TEXT_TEMPLATE, "resourceId=3").stdout, "Resource 3: This is a plaintext resource")
    user.run("read", "demo://resource/dynamic/blob/5", "-o", "blob")
    expect_in((user.home / "blob").read_text(), "Resource 5: This is a base64 blob")
    user.fails("read", "demo://nothing", status=1, code="rpc-invalid-params")


@everywhere
def prompt(user: User) -> None:
    expect_equal(user.run("prompt", "args-prompt", "city=Oslo").stdout, "[user]\nWhat's weather in Oslo?\n")
    expect_in(user.fails("prompt", "args-prompt", status=2, code="invalid-arguments"), "city")


@everywhere
def raw(user: User) -> None:
    words = ["ref.type=ref/prompt", "ref.name=completable-prompt", "argument.name=department", "argument.value=E"]
    expect_equal(user.run("raw", "completion/complete", *words).json["completion"]["values"], ["Engineering"])
    frame = {"jsonrpc": "2.0", "id": "mine"}
    expect_equal(user.run("raw", "--frame", json.dumps(frame | {"method": "ping"})).json, frame | {"result": {}})
    user.fails("raw", "no/such", status=1, code="rpc-method-not-found")


@everywhere
def progress(user: User) -> None:
    output = user.run("call", "trigger-long-running-operation", "duration=0.3", "steps=3")
    # Steps that follow each other closely are left out.
    expect_in(output.stderr, "progress: 1/3", "progress: 3/3")
    expect_equal(output.stdout, "Long running operation completed. Duration: 0.3 seconds, Steps: 3.\n")


@everywhere
def interrupt(user: User) -> None:
    process = user.start("call", user.server, "trigger-long-running-operation", "duration=30", "steps=300", "-v")
    process.wait_until(lambda: "notifications/progress" in process.stderr, "progress")
    process.interrupt()
    expect_equal(process.finish(), 130)
    expect_in(process.stderr, "notifications/cancelled")


@everywhere
def elicitation(user: User) -> None:
    answered = user.run("call", "trigger-elicitation-request", "--answer", "name=Ada", "--answer", "integer=7")
    expect_in(answered.stdout, '"action": "accept"', '"name": "Ada"', '"integer": 7', '"number": 3.14')


@everywhere
def elicitation_declined(user: User) -> None:
    expect_in(user.run("call", "trigger-elicitation-request", warns="--answer").stdout, '"action": "decline"')
    # The form's one required field has no default.
    incomplete = user.run("call", "trigger-elicitation-request", "--accept-defaults", warns="name")
    expect_in(incomplete.stdout, '"action": "decline"')


@everywhere
def sampling(user: User) -> None:
    output = user.run("call", "trigger-sampling-request", "prompt=Hello", "--sampling-reply", "Good day")
    expect_in(output.stdout, '"role": "assistant"', '"text": "Good day"')


@everywhere
def roots(user: User) -> None:
    folder = user.home / "two words"
    folder.mkdir()
    expect_in(user.run("call", "get-roots-list", "--root", folder).stdout, "(1 total)", folder.as_uri())


@everywhere
def task(user: User) -> None:
    output = user.run(
        "call", "simulate-research-query", "topic=python", "ambiguous=true", "--answer", "interpretation=snake"
    )
    expect_in(output.stderr, "task working")
    expect_in(output.stdout, "# Research Report: python (snake)")


@everywhere
def subscription(user: User) -> None:
    # Updates go only to the session that turns them on, so both steps need one connection.
    repl = user.start("repl", user.server)
    repl.send(f"raw resources/subscribe uri={DOCUMENT}\ntoggle-subscriber-updates\n")
    repl.wait_until(lambda: any("updated" in line and DOCUMENT in line for line in repl.stderr.splitlines()), "update")
    repl.send("toggle-subscriber-updates\n")
    expect_equal(repl.finish(), 0)
    expect_in(repl.stdout, "Started simulated resource updated", "Stopped simulated resource updates")


@everywhere
def watch(user: User) -> None:
    # The server logs each subscription to the session that made it.
    watcher = user.start("watch", user.server, DOCUMENT, "--log-level", "info", "--json")
    watcher.wait_until(lambda: f"Received Subscribe Resource request for URI: {DOCUMENT}" in watcher.stdout, "log")
    watcher.interrupt()
    expect_equal(watcher.finish(), 130)
    expect("notifications/message" in names(list(map(json.loads, watcher.stdout.splitlines())), "method"), "no log")
