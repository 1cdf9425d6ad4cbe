"""Builds the binary, and installs pinned packages into the cache once."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from .errors import SetupError
from .paths import CACHE, PINS, PROGRAMS, PROJECT
from .processes import Words


def mcpcli() -> Path:
    if given := os.environ.get("MCPCLI"):
        return program(given, "MCPCLI must name the binary to test")
    messages = _run(["cargo", "build", "--bin", "mcpcli", "--message-format=json-render-diagnostics"])
    return next(Path(built) for line in messages.splitlines() if (built := json.loads(line).get("executable")))


def program(name: str, advice: str) -> Path:
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not found:
        raise SetupError(f"{name} was not found; {advice}")
    return Path(found).absolute()


def node_command(name: str, oldest_node: int = 20) -> list[str]:
    """The command that runs the npm package pinned in pins/NAME/, with its listeners kept on loopback."""
    [package] = json.loads((PINS / name / "package.json").read_text())["dependencies"]
    home = _node_modules(name, oldest_node) / package
    [script] = json.loads((home / "package.json").read_text())["bin"].values()
    return [str(_node(oldest_node)), "--require", str(PROGRAMS / "loopback.cjs"), str(home / script)]


def node_program(program: str, name: str, oldest_node: int = 20) -> list[str]:
    """The command that runs one of our programs. Its first argument is the node_modules pinned in pins/NAME/."""
    return [str(_node(oldest_node)), str(PROGRAMS / program), str(_node_modules(name, oldest_node))]


def _node_modules(name: str, oldest_node: int) -> Path:
    pins = PINS / name

    def install(folder: Path) -> None:
        shutil.copytree(pins, folder)
        flags = ["--no-audit", "--no-fund", "--ignore-scripts"]
        _run(["npm", "ci", "--prefix", folder, *flags], first_on_path=_node(oldest_node).parent)

    return _cached(name, pins / "package-lock.json", install) / "node_modules"


def host(name: str) -> tuple[Path, Path]:
    """The node_modules of the host pinned in pins/host-NAME.txt, and the folder of a Node.js that can run it."""
    node = _node(22)
    pins = PINS / f"host-{name}.txt"

    def install(folder: Path) -> None:
        # Without install scripts, none of a host's code runs outside its namespaces.
        flags = ["--no-audit", "--no-fund", "--ignore-scripts", "--save-exact"]
        _run(["npm", "install", "--prefix", folder, *flags, pins.read_text().strip()], first_on_path=node.parent)

    return _cached(name, pins, install) / "node_modules", node.parent


def python_with_sdk(version: str) -> Path:
    """The interpreter of a virtual environment that has exactly the packages in pins/mcp-VERSION.txt."""
    pins = PINS / f"mcp-{version}.txt"

    def install(folder: Path) -> None:
        _run([sys.executable, "-m", "venv", folder])
        pip = [folder / "bin/python", "-m", "pip"]
        _run([*pip, "install", "--quiet", "--no-deps", "--requirement", pins])
        # It fails if the list lacks a dependency.
        _run([*pip, "check"])

    return _cached(pins.stem, pins, install) / "bin/python"


@functools.cache
def _node(oldest: int) -> Path:
    system = shutil.which("node")
    if system and int(re.findall(r"\d+", _run([system, "--version"]))[0]) >= oldest:
        return Path(system)

    pins = PINS / "node.txt"

    def install(folder: Path) -> None:
        micromamba = program("micromamba", f"install it, or Node.js {oldest} or newer")
        _run([micromamba, "create", "--yes", "--quiet", "--prefix", folder, "--channel", "conda-forge", "--file", pins])

    return _cached("node", pins, install) / "bin/node"


def _cached(name: str, pins: Path, install: Callable[[Path], None]) -> Path:
    """The stamp is written last and holds the path and the pins, so an unfinished or stale folder is made again."""
    folder = CACHE / name
    stamp = folder / ".installed"
    wanted = f"{folder}\n{pins.read_text()}"
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"installing {name}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        CACHE.mkdir(exist_ok=True)
        install(folder)
        stamp.write_text(wanted)
    return folder


def _run(words: Words, first_on_path: Path | None = None) -> str:
    env = dict(os.environ)
    if first_on_path:
        env["PATH"] = f"{first_on_path}{os.pathsep}{env['PATH']}"
    try:
        done = subprocess.run(words, cwd=PROJECT, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    except OSError as error:
        raise SetupError(f"cannot run {words[0]}: {error}") from None
    if done.returncode:
        output = (done.stdout + done.stderr)[-4000:]
        raise SetupError(f"{' '.join(map(str, words))} exited with {done.returncode}\n{output}")
    return done.stdout
