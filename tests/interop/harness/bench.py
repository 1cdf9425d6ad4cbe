"""What the cases of one run share: the binary, a scratch folder, and the servers that listen."""

import os
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from . import packages
from .processes import LOOPBACK, Process, free_port
from .servers import SERVERS


def environment(home: Path) -> dict[str, str]:
    """None of the user's tokens, proxies or configured servers."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}


@dataclass(eq=False)
class Bench:
    binary: Path
    folder: Path
    is_filtered: bool
    _cleanup: ExitStack
    _ports: dict[tuple[str, int], int] = field(default_factory=dict)

    def port(self, name: str, replica: int = 0) -> int:
        """Starts the named HTTP server, unless this replica of it already runs."""
        if (name, replica) not in self._ports:
            command, port = SERVERS[name].command(), free_port()
            process = Process(command, self.folder, environment(self.folder) | {"PORT": str(port)})
            self._cleanup.enter_context(process).wait_for_port(port)
            self._ports[name, replica] = port
        return self._ports[name, replica]

    def address(self, name: str) -> str:
        """The named server as mcpcli's SERVER argument: a URL that answers, or a command."""
        server = SERVERS[name]
        return f"http://{LOOPBACK}:{self.port(name)}{server.path}" if server.path else shlex.join(server.command())


@contextmanager
def open_bench(is_filtered: bool) -> Iterator[Bench]:
    binary = packages.mcpcli()
    with tempfile.TemporaryDirectory(prefix="interop-") as folder, ExitStack() as cleanup:
        yield Bench(binary, Path(folder).resolve(), is_filtered, cleanup)
