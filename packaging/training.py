"""Runs the instrumented binary through everyday work, so that the compiler learns which code matters.

Code that never runs here is optimised for size, so each command and each kind of large payload needs a line.
"""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from project import BuildError

SERVER = [sys.executable, str(Path(__file__).with_name("training_server.py"))]
FINDING = 1
TIMEOUT_SECONDS = 300


class Trainer:
    def __init__(self, program: Path, home: Path) -> None:
        self.program = program
        self.home = home
        # The builder's own servers, logins and proxies stay out of it.
        kept = {name: os.environ[name] for name in ["PATH", "SYSTEMROOT", "LD_LIBRARY_PATH"] if name in os.environ}
        self.env = kept | dict.fromkeys(["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP"], str(home))

    def run(self, *words: str, script: str = "") -> None:
        done = subprocess.run(
            [self.program, *words],
            input=script.encode(),
            cwd=self.home,
            env=self.env,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        if done.returncode not in (0, FINDING):
            raise BuildError(
                f"mcpcli {' '.join(words)} exited with {done.returncode}:\n{done.stderr.decode(errors='replace')}"
            )

    def run_both_ways(self, command: str, *words: str) -> None:
        self.run(command, *words)
        self.run(command, "--json", *words)


@contextlib.contextmanager
def _http_server() -> Iterator[str]:
    with subprocess.Popen([*SERVER, "http"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def count_small_calls(program: Path, home: Path) -> list[Path]:
    """Makes a small call on each transport, and returns a file of counts for each."""
    trainer = Trainer(program, home)
    on_stdio, on_http = home / "stdio.profraw", home / "http.profraw"
    trainer.env["LLVM_PROFILE_FILE"] = str(on_stdio)
    trainer.run("call", "--json", "echo", "message=hi", "--", *SERVER, "few")
    with _http_server() as url:
        trainer.env["LLVM_PROFILE_FILE"] = str(on_http)
        trainer.run("call", f"{url}/json", "echo", "message=hi")
    return [on_stdio, on_http]


def train(program: Path, home: Path) -> None:
    trainer = Trainer(program, home)
    few, many = ["--", *SERVER, "few"], ["--", *SERVER, "many"]

    with _http_server() as url:
        # Small calls are the usual work, so they are repeated to outweigh the rest.
        for _ in range(10):
            trainer.run_both_ways("call", "echo", "message=hi", *few)
            trainer.run_both_ways("call", f"{url}/json", "echo", "message=hi")
            trainer.run_both_ways("call", "demo", "calculate", "expression=1+2")
        for tool in ["text", "rows"]:
            trainer.run_both_ways("call", tool, *few)
            trainer.run_both_ways("call", f"{url}/json", tool)
            trainer.run_both_ways("call", f"{url}/events", tool)
        trainer.run("bench", f"{url}/json", "echo", "message=hi", "-n", "500")

    (home / "argument.txt").write_text('A line with "quotes", and a café.\n' * 50_000, encoding="utf-8")
    trainer.run("call", "echo", "message@argument.txt", *few)
    trainer.run("call", "image", "-o", "image.png", *few)
    trainer.run("call", "-v", "rows", *few)
    trainer.run("bench", "echo", "message=hi", "-n", "3000", "-c", "8", *few)

    for command in ["init", "list", "check", "doctor"]:
        trainer.run_both_ways(command, *many)
    trainer.run("list", "--format", "openai", *many)
    trainer.run("list", "--grep", "collection", *many)
    trainer.run_both_ways("describe", "search_7", *many)
    trainer.run_both_ways("call", "echo", "message=hi", *many)
    trainer.run("diff", "demo", "demo")
    trainer.run("fuzz", "demo")

    script = "".join(f'echo message=m{number}\nexpect . == "m{number}"\n' for number in range(3000))
    trainer.run("repl", "--record", "calls.jsonl", *few, script=script)
    trainer.run_both_ways("show", "calls.jsonl")
    trainer.run("check", "--trace", "calls.jsonl")
    trainer.run("repl", "--", str(program), "replay", "calls.jsonl", script=script)
    trainer.run("repl", "--", str(program), "tap", "--record", "tapped.jsonl", *few, script=script)
