"""The project, the platform that it is built for, and how a build tool is run."""

import functools
import os
import shutil
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET_FOLDER = (ROOT / os.environ.get("CARGO_TARGET_DIR", "target")).resolve()
WORK = TARGET_FOLDER / "packaging"

_MANIFEST = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]
VERSION: str = _MANIFEST["version"]
DESCRIPTION: str = _MANIFEST["description"]
LICENSE: str = _MANIFEST["license"]


class BuildError(Exception):
    """Something that the person who builds must put right."""


@dataclass(frozen=True)
class Platform:
    """`os` and `cpu` are the names that Node.js gives them."""

    target: str
    os: str
    cpu: str

    @property
    def program(self) -> str:
        return "mcpcli.exe" if self.os == "win32" else "mcpcli"

    @property
    def npm_name(self) -> str:
        return f"@mcpcli/cli-{self.os}-{self.cpu}"


PLATFORMS = [
    Platform("x86_64-unknown-linux-gnu", "linux", "x64"),
    Platform("aarch64-unknown-linux-gnu", "linux", "arm64"),
    Platform("x86_64-apple-darwin", "darwin", "x64"),
    Platform("aarch64-apple-darwin", "darwin", "arm64"),
    Platform("x86_64-pc-windows-msvc", "win32", "x64"),
]


@functools.cache
def this_platform() -> Platform:
    host = rustc_detail("host")
    for platform in PLATFORMS:
        if platform.target == host:
            return platform
    raise BuildError(f"there are no packages for {host}; use cargo install")


def rustc_detail(name: str) -> str:
    lines = output_of("rustc", "-vV").splitlines()
    return dict(line.split(": ", 1) for line in lines if ": " in line)[name]


def run(program: str | Path, *words: str | Path, env: dict[str, str] | None = None) -> None:
    subprocess.run([_find(program), *words], cwd=ROOT, env=os.environ | (env or {}), check=True)


def output_of(program: str, *words: str) -> str:
    return subprocess.check_output([_find(program), *words], cwd=ROOT, text=True).strip()


def empty_folder(name: str) -> Path:
    folder = WORK / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def _find(program: str | Path) -> str:
    # Windows does not find npm.cmd by the name npm.
    found = shutil.which(program)
    if found is None:
        raise BuildError(f"{program} was not found")
    return found
