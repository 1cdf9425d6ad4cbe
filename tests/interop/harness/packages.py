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
from .paths import CACHE, PROGRAMS, PROJECT
from .processes import Words

CONDA_NODE = "nodejs=22"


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


def node_command(package: str, version: str, oldest_node: int = 20) -> list[str]:
    """The command that runs an npm package's program, with its listeners kept on loopback."""
    node = _node(oldest_node)

    def install(folder: Path) -> None:
        flags = ["--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts"]
        _run(["npm", "install", "--prefix", folder, *flags, f"{package}@{version}"], first_on_path=node.parent)

    home = _cached(f"{package.split('/')[-1]}-{version}", install) / "node_modules" / package
    [script] = json.loads((home / "package.json").read_text())["bin"].values()
    return [str(node), "--require", str(PROGRAMS / "loopback.cjs"), str(home / script)]


def python_with(*requirements: str) -> Path:
    """The interpreter of a virtual environment that has these packages."""

    def install(folder: Path) -> None:
        _run([sys.executable, "-m", "venv", folder])
        _run([folder / "bin/python", "-m", "pip", "install", "--quiet", *requirements])

    return _cached("+".join(requirements).replace("==", "-"), install) / "bin/python"


@functools.cache
def _node(oldest: int) -> Path:
    system = shutil.which("node")
    if system and int(re.findall(r"\d+", _run([system, "--version"]))[0]) >= oldest:
        return Path(system)

    def install(folder: Path) -> None:
        micromamba = program("micromamba", f"install it, or Node.js {oldest} or newer")
        _run([micromamba, "create", "--yes", "--quiet", "--prefix", folder, "--channel", "conda-forge", CONDA_NODE])

    return _cached(CONDA_NODE.replace("=", "-"), install) / "bin/node"


def _cached(name: str, install: Callable[[Path], None]) -> Path:
    """The stamp is written last and holds the path, so an unfinished or moved installation is made again."""
    folder = CACHE / name
    stamp = folder / ".installed"
    if not stamp.exists() or stamp.read_text() != str(folder):
        print(f"installing {name}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        CACHE.mkdir(exist_ok=True)
        install(folder)
        stamp.write_text(str(folder))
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
        raise SetupError(f"{' '.join(map(str, words))} exited with {done.returncode}\n{done.stderr[-4000:]}")
    return done.stdout
