"""A server behind OAuth, with its own authorization server. Each refresh token works once."""

import json
import threading
from urllib.parse import parse_qsl, urlencode, urlsplit

from hosts.web import JSON, QuietHandler

TOOLS = {"tools": [{"name": "whoami", "inputSchema": {"type": "object"}}]}
INITIALIZED = {
    "protocolVersion": "2025-11-25",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "protected", "version": "1"},
}


class Tokens:
    def __init__(self) -> None:
        self.issued = 0
        self.revoked = 0
        self._lock = threading.Lock()

    def revoke(self) -> None:
        self.revoked = self.issued

    def accepts(self, authorization: str | None) -> bool:
        return self.issued > self.revoked and authorization == f"Bearer access-token-{self.issued}"

    def issue(self, form: dict[str, str]) -> dict[str, object] | None:
        with self._lock:
            if form.get("code") != "granted" and form.get("refresh_token") != f"refresh-token-{self.issued}":
                return None
            self.issued += 1
            return {
                "access_token": f"access-token-{self.issued}",
                "refresh_token": f"refresh-token-{self.issued}",
                "token_type": "Bearer",
                "expires_in": 3600,
            }


def protected_handler(tokens: Tokens) -> type[QuietHandler]:
    class Handler(QuietHandler):
        def reply(self, value: object, status: int = 200) -> None:
            self.respond(status, json.dumps(value).encode(), {"Content-Type": JSON})

        def do_GET(self) -> None:
            origin, url = f"http://{self.headers['Host']}", urlsplit(self.path)
            if url.path.startswith("/.well-known/oauth-protected-resource"):
                self.reply({"resource": f"{origin}/mcp", "authorization_servers": [origin]})
            elif url.path == "/.well-known/oauth-authorization-server":
                endpoints = {
                    f"{name}_endpoint": f"{origin}/{name}" for name in ("authorization", "token", "registration")
                }
                offer = {"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}
                self.reply({"issuer": origin, **endpoints, **offer})
            elif url.path == "/authorization":
                query = dict(parse_qsl(url.query))
                answer = urlencode({"code": "granted", "state": query["state"]})
                self.respond(302, headers={"Location": f"{query['redirect_uri']}?{answer}"})
            else:
                self.respond(405)

        def do_POST(self) -> None:
            body = self.body().decode()
            if self.path == "/registration":
                self.reply({**json.loads(body), "client_id": "registered"}, 201)
            elif self.path == "/token":
                issued = tokens.issue(dict(parse_qsl(body)))
                self.reply(issued or {"error": "invalid_grant"}, 200 if issued else 400)
            elif tokens.accepts(self.headers["Authorization"]):
                self.serve(json.loads(body))
            else:
                self.respond(401, headers={"WWW-Authenticate": "Bearer"})

        def serve(self, message: dict[str, object]) -> None:
            if "id" not in message:
                self.respond(202)
                return
            results = {
                "initialize": INITIALIZED,
                "tools/list": TOOLS,
                "tools/call": {"content": [{"type": "text", "text": "Ada"}]},
            }
            result = results.get(str(message["method"]))
            outcome = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
            self.reply({"jsonrpc": "2.0", "id": message["id"], **outcome})

    return Handler
