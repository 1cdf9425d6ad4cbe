"""One case's use of mcpcli, in a home folder of its own."""

import json
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .bench import Bench, environment
from .errors import expect, expect_equal, expect_in
from .processes import Process, Words
from .servers import SERVERS


@dataclass(frozen=True)
class Output:
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)

    @property
    def error(self) -> dict[str, Any]:
        """The failure that --json prints last."""
        return json.loads(self.stderr.splitlines()[-1])["error"]


class User:
    def __init__(self, bench: Bench, server_name: str, cleanup: ExitStack) -> None:
        self.bench = bench
        self.server_name = server_name
        self.cleanup = cleanup
        self.home = Path(tempfile.mkdtemp(prefix="home-", dir=bench.folder))
        # Replaces the named server's own address, as when a proxy stands before it.
        self.address: str | None = None
        self._last: Process | None = None

    @property
    def server(self) -> str:
        return self.address or self.bench.address(self.server_name)

    def start(self, *words: str | Path) -> Process:
        """Starts `mcpcli WORDS`, which ends with the case at the latest."""
        return self.start_program([self.bench.binary, *words], self.home, environment(self.home))

    def start_program(self, words: Words, folder: Path, env: dict[str, str]) -> Process:
        self._last = Process(words, folder, env)
        return self.cleanup.enter_context(self._last)

    def run(self, command: str, *words: str | Path, status: int = 0, warns: str = "", stdin: str = "") -> Output:
        """Runs `mcpcli COMMAND SERVER WORDS`. It must exit with `status`.

        Beyond the server's standing warning, it must print one that contains `warns` if that is given, and else none.
        """
        process = self.start(command, self.server, *words)
        process.send(stdin)
        expect(process.finish() == status, f"wanted exit status {status}, got {process.status}")
        warnings = [line for line in process.stderr.splitlines() if line.startswith("warning:")]
        if standing := SERVERS[self.server_name].standing_warning:
            warnings = [line for line in warnings if standing not in line]
        expect(len(warnings) == bool(warns), f"wanted {f'one warning with {warns!r}' if warns else 'no warning'}")
        expect_in("".join(warnings), warns)
        return Output(process.stdout, process.stderr)

    def fails(self, command: str, *words: str | Path, status: int, code: str, warns: str = "") -> str:
        """Runs a command that must fail with this error code, and gives the whole error as text."""
        error = self.run(command, *words, "--json", status=status, warns=warns).error
        expect_equal(error["code"], code)
        return json.dumps(error, ensure_ascii=False)

    def last_command(self) -> str:
        """For the report of a failure."""
        last = self._last
        return f"$ {last.command}\n{last.stdout[-1000:]}{last.stderr[-2000:]}" if last else ""
