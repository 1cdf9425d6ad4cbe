"""Assertions that hold for any healthy server."""

from typing import Any

from harness.errors import expect_equal, expect_in
from harness.servers import SERVERS
from harness.user import User


def expect_identity(user: User, name: str) -> dict[str, Any]:
    server = SERVERS[user.server_name]
    found = user.run("init", "--json").json
    expect_equal(found["protocolVersion"], server.revision)
    expect_equal(found["transport"], server.transport)
    expect_equal(found["serverInfo"]["name"], name)
    output = user.run("init")
    expect_in(output.stdout, server.revision)
    expect_in(output.stderr, server.standing_warning or "")
    return found


def expect_clean_bill(user: User, *warned_stages: str) -> None:
    report = user.run("doctor", "--json").json
    server = SERVERS[user.server_name]
    expect_equal((report["ok"], report["diagnosis"]), (True, None))
    standing = server.standing_warning
    warnings = [warning for warning in report["warnings"] if not (standing and standing in warning)]
    warned = list(warned_stages)
    # The TypeScript SDK declares its output schemas as draft-07, which some hosts refuse.
    if user.server_name.startswith(("everything/", "filesystem/")):
        expect_equal(len(warnings), 1)
        expect_in(warnings.pop(), "outputSchema", "draft-07")
        warned.append("catalogue")
    expect_equal(warnings, [])
    remarks = {stage["name"]: stage["verdict"] for stage in report["stages"] if stage["verdict"] != "ok"}
    # HTTP+SSE is deprecated, and doctor says so.
    if server.transport == "sse":
        warned.append("transport")
    if server.quirk:
        warned.append("handshake")
    expect_equal(remarks, dict.fromkeys(warned, "warn"))


def names(items: list[dict[str, Any]], key: str = "name") -> set[str]:
    return {item[key] for item in items}
