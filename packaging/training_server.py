"""A server with a handshake and some large payloads, for training.py. Its argument is `few`, `many` or `http`."""

import base64
import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


def tool(name: str, properties: Json) -> Json:
    return {
        "name": name,
        "description": f"Runs {name}.\nIt changes nothing.",
        "inputSchema": {"type": "object", "properties": properties},
    }


def catalogue(extra_tools: int) -> list[Json]:
    row = {
        "type": "object",
        "required": ["id"],
        "properties": {"id": {"type": "integer"}, "title": {"type": "string"}, "price": {"type": "number"}},
    }
    rows = tool("rows", {}) | {
        "outputSchema": {"type": "object", "properties": {"items": {"type": "array", "items": row}}}
    }
    tools = [tool("echo", {"message": {"type": "string"}}), tool("text", {}), tool("image", {}), rows]
    for number in range(extra_tools):
        properties = {
            "query": {"type": "string", "description": f'What to find in "collection" {number}'},
            "limit": {"anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}], "default": None},
            "tags": {"type": "array", "items": {"type": "string", "enum": ["new", "old"]}},
        }
        tools.append(tool(f"search_{number}", properties))
    return tools


def call(name: str, arguments: Json) -> Json:
    if name == "rows":
        items = [
            {"id": number, "title": f"item {number}", "price": number / 4, "sold": number % 2 == 0}
            for number in range(20_000)
        ]
        return {"content": [], "structuredContent": {"items": items}}
    if name == "image":
        return {
            "content": [
                {
                    "type": "image",
                    "mimeType": "image/png",
                    "data": base64.b64encode(b"\x89PNG\r\n\x1a\n" * 200_000).decode(),
                }
            ]
        }
    text = (
        'A longer line of a document, with "quotes" and a café in it.\n' * 50_000
        if name == "text"
        else arguments.get("message", "")
    )
    return {"content": [{"type": "text", "text": text}]}


def reply_to(line: bytes, tools: list[Json]) -> bytes | None:
    try:
        request = json.loads(line)
        reply = {"jsonrpc": "2.0", "id": request["id"]}
        method, params = request["method"], request.get("params", {})
    except (ValueError, KeyError, TypeError):
        return None

    if method == "initialize":
        info = {"name": "training", "version": "1"}
        reply["result"] = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}
    elif method == "ping":
        reply["result"] = {}
    elif method == "tools/list":
        reply["result"] = {"tools": tools}
    elif method == "tools/call":
        reply["result"] = call(params.get("name", ""), params.get("arguments", {}))
    else:
        reply["error"] = {"code": -32601, "message": "Method not found"}
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode()


class Handler(BaseHTTPRequestHandler):
    """Answers with an event under /events, and else with JSON."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.respond(405, "text/plain", b"")

    def do_POST(self) -> None:
        reply = reply_to(self.rfile.read(int(self.headers["Content-Length"])), catalogue(0))
        if reply is None:
            self.respond(202, "text/plain", b"")
        elif self.path == "/events":
            self.respond(200, "text/event-stream", b"event: message\ndata: " + reply + b"\n\n")
        else:
            self.respond(200, "application/json", reply)

    def respond(self, status: int, content_type: str, body: bytes) -> None:
        self.send_response_only(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def main(mode: str) -> None:
    if mode == "http":
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
    tools = catalogue(1000 if mode == "many" else 0)
    for line in sys.stdin.buffer:
        if reply := reply_to(line, tools):
            sys.stdout.buffer.write(reply + b"\n")
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(sys.argv[1])
