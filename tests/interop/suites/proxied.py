"""Real servers behind a real nginx. `call` and `doctor` must agree on what is wrong with it."""

import shlex
from typing import Any

from harness.cases import on
from harness.errors import expect, expect_equal, expect_in
from harness.nginx import PASS, put_in_front
from harness.processes import LOOPBACK
from harness.user import User

from .shared import expect_clean_bill

STREAMABLE = ("everything/http", "python-2.4.1/http", "python-1.9.4/http")
OLD_SSE = ("everything/sse", "python-1.9.4/sse")
# nginx's own defaults. The SDKs' X-Accel-Buffering is ignored, as the second proxy in a chain never sees it.
BUFFERED = f"""location / {{
    {PASS} proxy_buffering on; proxy_http_version 1.0; proxy_ignore_headers X-Accel-Buffering;
}}"""
SOUND = f"location / {{ {PASS} }}"


def addition(user: User) -> list[str]:
    return ["get-sum" if user.server_name.startswith("everything") else "add", "a=20", "b=22"]


def with_session(user: User) -> list[str]:
    return ["--protocol", "2025-11-25"] if user.server_name == "python-2.4.1/http" else []


def expect_doctor(user: User, *flags: str, status: int, code: str, stage: str) -> dict[str, Any]:
    report = user.run("doctor", *flags, "--json", status=status).json
    expect_equal(report["diagnosis"]["code"], code)
    expect_equal([found["name"] for found in report["stages"] if found["verdict"] == "fail"], [stage])
    return report


def expect_diagnosis(user: User, *flags: str, code: str, stage: str, says: str, status: int = 3) -> dict[str, Any]:
    """Gives doctor's report."""
    expect_in(user.fails("call", *addition(user), *flags, status=status, code=code), says)
    report = expect_doctor(user, *flags, status=status, code=code, stage=stage)
    expect_in(str(report["diagnosis"]), says)
    return report


@on(*STREAMABLE, *OLD_SSE)
def nginx_sound(user: User) -> None:
    put_in_front(user, SOUND)
    expect_in(user.run("call", *addition(user)).stdout, "42")
    expect_clean_bill(user)


@on(*STREAMABLE)
def nginx_404_prefix_not_stripped(user: User) -> None:
    put_in_front(user, f"location /api/ {{ {PASS} }}", path="/api/mcp")
    report = expect_diagnosis(user, code="http-not-found", stage="endpoint", says="/api/mcp")
    expect_equal(report["fix"], None)


@on("everything/http", "python-2.4.1/http")
def nginx_404_exact_location(user: User) -> None:
    origin = put_in_front(user, f"location = /mcp {{ {PASS} }} location / {{ return 404; }}", path="/mcp/")
    report = expect_diagnosis(user, code="http-not-found", stage="endpoint", says="nginx")
    expect_equal(report["fix"], f"mcpcli init {origin}/mcp")
    expect_equal(user.start(*shlex.split(report["fix"])[1:]).finish(), 0)


@on(*OLD_SSE)
def nginx_404_endpoint_lost_its_prefix(user: User) -> None:
    put_in_front(user, "location /api/ { proxy_pass http://mcp/; }", path="/api/sse")
    expect_diagnosis(user, code="sse-endpoint", stage="transport", says="/message")


@on("everything/http")
def nginx_405_static_site(user: User) -> None:
    (user.home / "index.html").write_text("<!doctype html><title>Home</title>")
    put_in_front(user, "location / { try_files $uri /index.html; }")
    expect_diagnosis(user, code="http-method-not-allowed", stage="endpoint", says="nginx")


@on(*STREAMABLE)
def nginx_405_for_get_is_harmless(user: User) -> None:
    put_in_front(user, f"location / {{ if ($request_method != POST) {{ return 405; }} {PASS} }}")
    expect_in(user.run("call", *addition(user)).stdout, "42")
    expect_clean_bill(user)


@on(*STREAMABLE)
def nginx_406_accept_replaced(user: User) -> None:
    put_in_front(user, f"location / {{ {PASS} proxy_set_header Accept application/json; }}")
    expect_diagnosis(user, code="http-not-acceptable", stage="transport", says="proxy")


@on(*OLD_SSE)
def nginx_buffers_the_only_stream(user: User) -> None:
    put_in_front(user, BUFFERED)
    expect_diagnosis(user, "--timeout", "2s", status=5, code="stream-buffered", stage="streaming", says="buffer")


@on("everything/http")
def nginx_buffers_a_question(user: User) -> None:
    put_in_front(user, BUFFERED)
    # A stream that ends is flushed, so plain calls work and doctor only warns. The head of the GET is held back.
    held_back = "GET has had no response"
    expect_in(user.run("call", *addition(user), warns=held_back).stdout, "42")
    report = user.run("doctor", "--json").json
    [streaming] = [stage for stage in report["stages"] if stage["name"] == "streaming"]
    expect_equal(streaming["verdict"], "warn")
    expect_in(streaming["detail"], "buffers")
    words = ["trigger-sampling-request", "prompt=Hello", "--sampling-reply", "Hi", "--timeout", "2s"]
    expect_in(user.run("call", *words, "--json", status=5, warns=held_back).stderr, "buffer")


@on("python-2.4.1/http")
def nginx_buffers_a_subscription(user: User) -> None:
    put_in_front(user, BUFFERED)
    expect_in(user.run("call", *addition(user)).stdout, "42")
    expect_doctor(user, status=5, code="stream-buffered", stage="streaming")


@on(*STREAMABLE, "python-1.9.4/sse")
def nginx_replicas_with_sessions(user: User) -> None:
    put_in_front(user, SOUND, replicas=2)
    # Taken in turn, every request that matters may reach the right replica. A warning must then name the cause.
    call = user.start("call", user.server, *addition(user), *with_session(user))
    expect(call.finish() in (0, 3), f"wanted exit status 0 or 3, got {call.status}")
    expect_in(call.stderr, "replica", "warning:" if call.status == 0 else "[session-lost]")
    expect_doctor(user, *with_session(user), status=3, code="session-lost", stage="session")


@on(*STREAMABLE)
def nginx_replicas_split_by_session_header(user: User) -> None:
    # As with `hash $http_mcp_session_id` at its unluckiest: the handshake has no id, and goes elsewhere.
    other = f"http://{LOOPBACK}:{user.bench.port(user.server_name, replica=1)}"
    put_in_front(user, f"location / {{ if ($http_mcp_session_id) {{ proxy_pass {other}; }} {PASS} }}")
    flags = with_session(user)
    # The other two answer an unknown session with 400, where the specification has 404.
    warns = "" if user.server_name == "python-2.4.1/http" else "answer 404"
    expect_in(user.fails("call", *addition(user), *flags, status=3, code="session-lost", warns=warns), "replicas")
    expect_doctor(user, *flags, status=3, code="session-lost", stage="session")


@on("python-2.4.1/http")
def nginx_replicas_without_sessions(user: User) -> None:
    put_in_front(user, SOUND, replicas=2)
    expect_in(user.run("call", *addition(user)).stdout, "42")
    expect_clean_bill(user)


@on("python-2.4.1/http")
def nginx_421_upstream_name_as_host(user: User) -> None:
    put_in_front(user, "location / { proxy_pass http://mcp; }")
    expect_diagnosis(user, code="host-guard", stage="endpoint", says="Host")


@on("python-2.4.1/http")
def nginx_drops_a_protocol_header(user: User) -> None:
    put_in_front(user, f'location / {{ {PASS} proxy_set_header Mcp-Method ""; }}')
    expect_diagnosis(user, code="header-mismatch", stage="transport", says="proxy")


@on("everything/http")
def nginx_413_small_body_limit(user: User) -> None:
    put_in_front(user, f"location / {{ {PASS} client_max_body_size 4k; }}")
    user.fails("call", "echo", f"message={'x' * 8192}", status=3, code="http-too-large")


@on("everything/http")
def nginx_502_upstream_down(user: User) -> None:
    put_in_front(user, f"location / {{ proxy_pass http://unix:{user.home}/absent.sock; }}")
    expect_diagnosis(user, code="http-gateway", stage="endpoint", says="502")
