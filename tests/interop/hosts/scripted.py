"""A server that does what a script says, on stdio (`scripted.py SCRIPT.json`) or on HTTP."""

import json
import os
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

STATELESS = "2026-07-28"
META = "io.modelcontextprotocol/"
# The tool that says how the server was started and greeted.
WHOAMI = "whoami"
# Hosts differ on which of these a server inherits.
VARIABLES = {
    "PLAIN_VAR": "plain",
    "MY_API_KEY": "not-a-key",
    "MY_TOKEN": "not-a-token",
    "DATABASE_URL": "sqlite:///none",
    "WITH_LOGIN": "https://me:not-a-password@localhost/",
    "OTEL_FOO": "foo",
    "LANG": "C.UTF-8",
    "LC_ALL": "C.UTF-8",
    "NO_PROXY": "localhost",
    "REQUESTS_CA_BUNDLE": "/dev/null",
    "TZ": "UTC",
    "VIRTUAL_ENV": "/none",
    "NODE_EXTRA_CA_CERTS": "/dev/null",
}
# What hosts add, to tell a server who started it.
MARKERS = ["CLAUDECODE", "CLAUDE_PROJECT_DIR", "GEMINI_CLI", "OPENCODE", "AGENT"]


@dataclass
class Script:
    """What one server offers, and how it misbehaves."""

    name: str
    tools: list[Json]
    # The result of each tool that the model is to call.
    results: dict[str, Json] = field(default_factory=dict)
    quirks: list[str] = field(default_factory=list)
    # Members that replace those of a method's result.
    overrides: dict[str, Json] = field(default_factory=dict)
    start_seconds: float = 0
    # "stdio", "http", or "sse" for the transport of 2024-11-05.
    transport: str = "stdio"


class RpcError(Exception):
    def __init__(self, code: int, message: str, **more: Json) -> None:
        self.body = {"code": code, "message": message, **more}


class Server:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.tools = list(script.tools)
        self.greeting: Json = {}
        self.last_method = ""

    def has(self, quirk: str) -> bool:
        return quirk in self.script.quirks

    def handle(self, message: Json) -> list[Json]:
        """The messages to send, with the reply last."""
        method = message.get("method")
        if "id" not in message or not method or (method == "server/discover" and self.has("ignores-probe")):
            return []
        reply: Json = {"jsonrpc": "2.0", "id": str(message["id"]) if self.has("string-ids") else message["id"]}
        if self.has("no-jsonrpc"):
            del reply["jsonrpc"]
        if self.has("null-error"):
            reply["error"] = None
        try:
            reply["result"] = self.answer(method, message.get("params") or {}) | self.script.overrides.get(method, {})
        except RpcError as error:
            reply["error"] = error.body
        self.last_method = method
        if method == "tools/call" and self.has("late") and self.tools == self.script.tools:
            self.tools.append({**self.tools[0], "name": "late"})
            return [{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}, reply]
        return [reply]

    def answer(self, method: str, params: Json) -> Json:
        if not self.has("stateless"):
            return self.result(method, params)
        meta = params.get("_meta") or {}
        if meta.get(f"{META}protocolVersion") != STATELESS:
            raise RpcError(-32022, "Unsupported version", data={"supported": [STATELESS], "requested": "another"})
        self.greeting = {
            "clientInfo": meta.get(f"{META}clientInfo"),
            "capabilities": meta.get(f"{META}clientCapabilities"),
        }
        if method == "server/discover":
            result: Json = {"supportedVersions": [STATELESS], "capabilities": {"tools": {}}}
        else:
            result = self.result(method, params)
        cache = {} if method == "tools/call" else {"ttlMs": 0, "cacheScope": "private"}
        return {"resultType": "complete", **cache, **result}

    def result(self, method: str, params: Json) -> Json:
        if method == "initialize":
            self.greeting = params | {"was_probed": self.last_method == "server/discover"}
            return {
                "protocolVersion": params["protocolVersion"],
                "capabilities": {"tools": {"listChanged": True}},
                "serverInfo": {"name": self.script.name, "version": "1"},
            }
        if method == "ping":
            return {}
        if method == "tools/list":
            return self.page(params.get("cursor"))
        if method == "tools/call":
            return self.call(params.get("name", ""))
        raise RpcError(-32601, "Method not found")

    def page(self, cursor: str | None) -> Json:
        if not self.has("pages"):
            return {"tools": self.tools}
        return {"tools": self.tools[1:]} if cursor else {"tools": self.tools[:1], "nextCursor": "2"}

    def call(self, name: str) -> Json:
        if name == WHOAMI:
            return {"content": [{"type": "text", "text": f"{self.script.results[name]['mark']} {self.whoami()}"}]}
        if name not in self.script.results:
            raise RpcError(-32602, "Unknown tool")
        return self.script.results[name]

    def whoami(self) -> str:
        # mcpcli shares roots only when it is told to.
        capabilities = {name: value for name, value in self.greeting["capabilities"].items() if name != "roots"}
        seen = [
            self.greeting["clientInfo"],
            self.greeting.get("protocolVersion"),
            self.greeting.get("was_probed"),
            capabilities,
        ]
        if self.script.transport == "stdio":
            seen.append([name for name in [*VARIABLES, *MARKERS] if name in os.environ])
        return json.dumps(seen, sort_keys=True)


def serve_stdio(server: Server) -> None:
    time.sleep(server.script.start_seconds)
    if server.has("banner"):
        print("Listening", flush=True)
    if server.has("bom"):
        print("\ufeff", end="")
    for line in sys.stdin:
        try:
            message = json.loads(line)
        except ValueError:
            continue
        if not isinstance(message, dict):
            continue
        if message.get("method") == "server/discover" and server.has("exits-on-probe"):
            sys.exit(1)
        if message.get("method") == "tools/call" and server.has("prints-in-call"):
            print("Working")
        for outgoing in server.handle(message):
            print(json.dumps(outgoing, indent=1 if server.has("indented") else None), flush=True)


if __name__ == "__main__":
    serve_stdio(Server(Script(**json.loads(Path(sys.argv[1]).read_text()))))
