"""Serves scripts over HTTP, each at /NAME."""

import gzip
import json
import queue
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import ClassVar
from urllib.parse import urlsplit

from .scripted import Json, Script, Server

EVENTS = "text/event-stream"
JSON = "application/json"


class QuietHandler(BaseHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass

    def body(self) -> bytes:
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def respond(self, status: int, body: bytes = b"", headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


class Listener(ThreadingHTTPServer):
    # A host connects to all its servers at once.
    request_queue_size = 128


@contextmanager
def listening(handler: type[QuietHandler]) -> Iterator[str]:
    """Gives the origin."""
    with Listener(("127.0.0.1", 0), handler) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.server_port}"
        finally:
            listener.shutdown()


def event(message: Json, name: str = "message") -> bytes:
    return f"event: {name}\ndata: {json.dumps(message)}\n\n".encode()


class ScriptHandler(QuietHandler):
    servers: ClassVar[dict[str, Server]]
    # The open streams of the HTTP+SSE transport, by the query of their endpoint.
    streams: ClassVar[dict[str, queue.Queue[Json]]] = {}

    def find(self) -> Server | None:
        """The server at this path, unless the request has been answered for it."""
        path = urlsplit(self.path).path
        server = self.servers.get(path.strip("/"))
        if not server:
            self.respond(404)
        elif server.has("redirects") and not path.endswith("/"):
            self.respond(307, headers={"Location": f"{path}/"})
            return None
        return server

    def do_DELETE(self) -> None:
        self.respond(405)

    def do_GET(self) -> None:
        server = self.find()
        if server and server.script.transport == "sse":
            self.stream()
        elif server:
            self.respond(404 if server.has("get-404") else 405)

    def stream(self) -> None:
        key = uuid.uuid4().hex
        self.streams[key] = queue.Queue()
        self.send_response(200)
        self.send_header("Content-Type", EVENTS)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(f"event: endpoint\ndata: {self.path}?{key}\n\n".encode())
            while True:
                self.wfile.write(event(self.streams[key].get()))

    def do_POST(self) -> None:
        body = self.body()
        server = self.find()
        if not server:
            return
        try:
            message = dict(json.loads(body))
        except (ValueError, TypeError):
            self.respond(400)
            return
        if server.script.transport == "sse":
            self.answer_on_stream(server, message)
        elif "id" in message:
            self.answer(server, server.handle(message))
        elif server.has("notification-null"):
            self.respond(200, b"null", {"Content-Type": JSON})
        else:
            statuses = [status for status in (200, 204, 404) if server.has(f"notification-{status}")]
            self.respond(statuses[0] if statuses else 202)

    def answer_on_stream(self, server: Server, message: Json) -> None:
        stream = self.streams.get(urlsplit(self.path).query)
        self.respond(202 if stream else 405)
        if stream:
            for outgoing in server.handle(message):
                stream.put(outgoing)

    def answer(self, server: Server, messages: list[Json]) -> None:
        if server.has("json") or server.has("text-plain") or server.has("gzip"):
            body = json.dumps(messages[-1]).encode()
            headers = {"Content-Type": "text/plain" if server.has("text-plain") else JSON}
            if server.has("gzip"):
                body = gzip.compress(body)
                headers["Content-Encoding"] = "gzip"
        else:
            name = "reply" if server.has("event-name") else "message"
            body = b"".join(event(message, name) for message in messages)
            headers = {"Content-Type": EVENTS}
        self.respond(200, body.rstrip() if server.has("unterminated") else body, headers)


def script_handler(scripts: Sequence[Script]) -> type[QuietHandler]:
    class Handler(ScriptHandler):
        servers: ClassVar[dict[str, Server]] = {script.name: Server(script) for script in scripts}

    return Handler
