"""The real servers, by name: `PRODUCT/TRANSPORT`."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from . import packages
from .paths import CACHE, PROGRAMS
from .processes import LOOPBACK, free_port


@dataclass(frozen=True)
class Server:
    # Installs the server and gives its command. One that listens takes its port from $PORT.
    command: Callable[[], list[str]]
    # What mcpcli should find.
    transport: str
    revision: str
    # The endpoint; none for stdio.
    path: str | None = None
    # Part of a warning that this server earns on every connection, apart from the one for HTTP+SSE.
    quirk: str | None = None

    @property
    def standing_warning(self) -> str | None:
        return "HTTP+SSE" if self.transport == "sse" else self.quirk


def _npm(name: str, *arguments: str) -> Callable[[], list[str]]:
    return lambda: [*packages.node_command(name), *arguments]


def _python(version: str, mode: str) -> Callable[[], list[str]]:
    program = "sdk_v1.py" if version.startswith("1.") else "sdk_v2.py"
    return lambda: [str(packages.python_with_sdk(version)), str(PROGRAMS / program), mode]


def _minimal_python(version: str, mode: str) -> Callable[[], list[str]]:
    return lambda: [str(packages.python_with_sdk(version)), str(PROGRAMS / "minimal.py"), mode]


def _minimal_typescript(mode: str) -> Callable[[], list[str]]:
    return lambda: [*packages.node_program("minimal.cjs", "typescript-sdk-2"), mode]


def _kubernetes() -> list[str]:
    """A published server on the Go SDK. Its cluster is a loopback port on which nothing listens."""
    command = packages.node_command("kubernetes-mcp-server")
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "none", "cluster": {"server": f"http://{LOOPBACK}:{free_port()}"}}],
        "users": [{"name": "nobody", "user": {}}],
        "contexts": [{"name": "none", "context": {"cluster": "none", "user": "nobody"}}],
        "current-context": "none",
    }
    path = CACHE / "kubernetes-mcp-server" / "kubeconfig.json"
    path.write_text(json.dumps(config))
    return [*command, "--kubeconfig", str(path)]


SERVERS = {
    "everything/stdio": Server(_npm("server-everything", "stdio"), "stdio", "2025-11-25"),
    "everything/http": Server(_npm("server-everything", "streamableHttp"), "http", "2025-11-25", "/mcp"),
    "everything/sse": Server(_npm("server-everything", "sse"), "sse", "2025-11-25", "/sse"),
    # It serves the folder that it is started in, which is the case's own.
    "filesystem/stdio": Server(_npm("server-filesystem", "."), "stdio", "2025-11-25"),
    "python-2.4.1/stdio": Server(_python("2.4.1", "stdio"), "stdio", "2026-07-28"),
    "python-2.4.1/http": Server(_python("2.4.1", "streamable-http"), "http", "2026-07-28", "/mcp"),
    "python-2.4.1/sse": Server(_python("2.4.1", "sse"), "sse", "2025-11-25", "/sse"),
    "python-1.9.4/stdio": Server(_python("1.9.4", "stdio"), "stdio", "2025-03-26"),
    "python-1.9.4/http": Server(_python("1.9.4", "streamable-http"), "http", "2025-03-26", "/mcp/"),
    "python-1.9.4/sse": Server(_python("1.9.4", "sse"), "sse", "2025-03-26", "/sse"),
    "python-1.6.0/stdio": Server(_python("1.6.0", "stdio"), "stdio", "2024-11-05", quirk="server/discover"),
    "python-1.6.0/sse": Server(_python("1.6.0", "sse"), "sse", "2024-11-05", "/sse"),
    "minimal-typescript-2/stdio": Server(_minimal_typescript("stdio"), "stdio", "2026-07-28"),
    "minimal-typescript-2/http": Server(_minimal_typescript("http"), "http", "2026-07-28", "/mcp"),
    "minimal-python-1.30.0/stdio": Server(_minimal_python("1.30.0", "stdio"), "stdio", "2025-11-25"),
    "minimal-python-1.30.0/http": Server(_minimal_python("1.30.0", "streamable-http"), "http", "2025-11-25", "/mcp"),
    "minimal-python-2.4.1/stdio": Server(_minimal_python("2.4.1", "stdio"), "stdio", "2026-07-28"),
    "minimal-python-2.4.1/http": Server(_minimal_python("2.4.1", "streamable-http"), "http", "2026-07-28", "/mcp"),
    "kubernetes/stdio": Server(_kubernetes, "stdio", "2026-07-28"),
}


def named(*prefixes: str) -> list[str]:
    return [name for name in SERVERS if name.startswith(prefixes)]
