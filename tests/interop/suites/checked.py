"""What `check` finds on each real server. Each failure here shows in the frames."""

import json
from dataclasses import dataclass

from harness.cases import on
from harness.errors import expect_equal, expect_in
from harness.servers import SERVERS, named
from harness.user import User


@dataclass(frozen=True)
class Finding:
    rule: str
    # Part of the evidence, so that the rule cannot fail for another reason unnoticed.
    seen: str


# basic/transports, "Security Warning", in every revision: a server must validate Origin on each connection.
ANY_ORIGIN = Finding("http-origin", "foreign Origin")
# 2025-11-25 basic/transports, "Session Management": once a session has ended, requests in it must get 404.
ENDED_SESSION_GETS_400 = Finding("http-session-ended", "400")
# 2025-03-26 basic, "Responses": a response must have its request's id. A string of digits comes back as a number.
ID_BECOMES_NUMBER = Finding("jsonrpc-response-id", "answered with id")
# 2025-03-26 basic, "Batching": every implementation must be able to receive a batch.
NO_BATCHES = Finding("jsonrpc-batch-accepted", "batch")
# 2024-11-05 basic/messages makes JSON-RPC 2.0 binding, and its section 5 has the server reply to every request.
# An unknown method crashes the session instead.
UNKNOWN_METHOD_UNANSWERED = Finding("jsonrpc-answers", "method")

# The other servers have none.
CONFIRMED = {
    "everything/http": [ANY_ORIGIN, ENDED_SESSION_GETS_400],
    "everything/sse": [ANY_ORIGIN],
    "python-1.9.4/stdio": [ID_BECOMES_NUMBER, NO_BATCHES],
    "python-1.9.4/http": [ID_BECOMES_NUMBER, NO_BATCHES, ANY_ORIGIN],
    "python-1.9.4/sse": [ID_BECOMES_NUMBER, NO_BATCHES, ANY_ORIGIN],
    "python-1.6.0/stdio": [UNKNOWN_METHOD_UNANSWERED],
    "python-1.6.0/sse": [UNKNOWN_METHOD_UNANSWERED, ANY_ORIGIN],
}


def check(user: User, *words: str) -> dict[str, str]:
    """Expects exactly the server's confirmed findings, and gives each rule's verdict."""
    confirmed = CONFIRMED.get(user.server_name, [])
    process = user.start("check", user.server, "--json", *words)
    status = process.finish()
    rules = json.loads(process.stdout)["rules"]
    failures = {rule["id"]: rule["evidence"] for rule in rules if rule["verdict"] == "fail"}
    expect_equal(sorted(failures), sorted(finding.rule for finding in confirmed))
    for finding in confirmed:
        expect_in("\n".join(found["message"] for found in failures[finding.rule]), finding.seen)
    expect_equal(status, 1 if confirmed else 0)
    return {rule["id"]: rule["verdict"] for rule in rules}


@on(*SERVERS)
def check_finds_the_confirmed_failures(user: User) -> None:
    check(user)


@on(*named("minimal-"))
def check_passes_a_minimal_server_strictly(user: User) -> None:
    # A busy machine can make any exit slow.
    check(user, "--strict", "--skip=stdio-exits", "--call=greet name=Ada")


@on("kubernetes/stdio")
def check_warns_only_of_the_go_servers_own_tools(user: User) -> None:
    check(user, "--strict", "--only=message-*,jsonrpc-*,version-*,request-*,server-*,start-*,stdio-second-copy")


@on(*named("everything/"))
def check_passes_sound_calls(user: User) -> None:
    calls = ["get-structured-content location=Chicago", "trigger-long-running-operation duration=0.3 steps=3"]
    verdicts = check(user, *(f"--call={call}" for call in calls))
    for rule in ("progress-token", "progress-increases"):
        expect_equal((rule, verdicts[rule]), (rule, "pass"))
