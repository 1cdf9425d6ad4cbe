"""Child processes that end when their `with` block does."""

import os
import shlex
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from .errors import Failure, expect

LOOPBACK = "127.0.0.1"
# Far more than anything needs, so that a busy machine fails no case.
WAIT_TIMEOUT = 60.0

Words = Sequence[str | Path]


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


class Process:
    """A command in its own process group. Its output goes to files in `folder`, so it never blocks on a pipe."""

    def __init__(self, words: Words, folder: Path, env: Mapping[str, str]) -> None:
        self.command = shlex.join(map(str, words))
        self._logs = Path(tempfile.mkdtemp(prefix="output-", dir=folder))
        with open(self._logs / "stdout", "wb") as stdout, open(self._logs / "stderr", "wb") as stderr:
            self._child = subprocess.Popen(
                words, cwd=folder, env=env, stdin=subprocess.PIPE, stdout=stdout, stderr=stderr, start_new_session=True
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # SIGTERM first lets mcpcli end a stdio server, which has a process group of its own.
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError):
                os.killpg(self._child.pid, ending)
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(3)
        self._close_stdin()

    @property
    def stdout(self) -> str:
        return (self._logs / "stdout").read_bytes().decode(errors="replace")

    @property
    def stderr(self) -> str:
        return (self._logs / "stderr").read_bytes().decode(errors="replace")

    @property
    def status(self) -> int | None:
        return self._child.poll()

    def send(self, text: str) -> None:
        assert self._child.stdin
        with suppress(BrokenPipeError):
            self._child.stdin.write(text.encode())
            self._child.stdin.flush()

    def interrupt(self) -> None:
        self._child.send_signal(signal.SIGINT)

    def finish(self, timeout: float = WAIT_TIMEOUT) -> int:
        """Closes stdin, and gives the exit status."""
        self._close_stdin()
        try:
            return self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            raise Failure(f"still running after {timeout:.0f} s: {self.command}") from None

    def wait_until(self, is_ready: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + WAIT_TIMEOUT
        while True:
            is_over = self.status is not None or time.monotonic() > deadline
            if is_ready():
                return
            expect(not is_over, f"no {what} from {self.command}\n{self.stderr[-2000:]}")
            time.sleep(0.02)

    def wait_for_port(self, port: int) -> None:
        self.wait_until(lambda: is_listening(port), f"listener on port {port}")

    def _close_stdin(self) -> None:
        assert self._child.stdin
        with suppress(BrokenPipeError):
            self._child.stdin.close()
