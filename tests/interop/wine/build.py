"""Cross-compiles mcpcli, and the small C programs beside this file."""

import json
import os
import subprocess
from pathlib import Path

from harness.errors import SetupError
from harness.packages import program
from harness.paths import PROJECT

TARGET = "x86_64-pc-windows-gnu"
HERE = Path(__file__).parent


def compiler() -> Path:
    return program("x86_64-w64-mingw32-gcc", "install gcc-mingw-w64-x86-64")


def compile_c(source: str, output: Path, *flags: str) -> None:
    _run([str(compiler()), *flags, "-o", str(output), str(HERE / source)])


def mcpcli() -> Path:
    """$MCPCLI if that is a Windows program, or else a debug build."""
    if (given := os.environ.get("MCPCLI", "")).endswith(".exe"):
        return Path(given).resolve()
    compiler()
    print(f"building for {TARGET}", flush=True)
    words = ["cargo", "build", "--bin", "mcpcli", "--target", TARGET, "--message-format=json-render-diagnostics"]
    if Path(_run(["rustc", "--print", "target-libdir", "--target", TARGET]).strip()).is_dir():
        messages = _run(words)
    else:
        messages = _run([*words, "-Zbuild-std"], _variables_to_build_std())
    return next(Path(built) for line in messages.splitlines() if (built := json.loads(line).get("executable")))


def _variables_to_build_std() -> dict[str, str]:
    installed = Path(_run(["rustc", "--print", "sysroot"]).strip()) / "lib/rustlib/src/rust/library"
    source = Path(os.environ.get("RUST_SRC_PATH", installed))
    if not source.is_dir():
        raise SetupError(f"run `rustup target add {TARGET}`, or set RUST_SRC_PATH to the library folder of rust-src")
    # Every program is linked with these two objects, which cargo does not build.
    objects = PROJECT / "target" / "rtstartup"
    objects.mkdir(parents=True, exist_ok=True)
    unstable = {"RUSTC_BOOTSTRAP": "1"}
    for name in ("rsbegin", "rsend"):
        _run(["rustc", "--target", TARGET, f"--emit=obj={objects}/{name}.o", f"{source}/rtstartup/{name}.rs"], unstable)
    return unstable | {
        "__CARGO_TESTS_ONLY_SRC_ROOT": str(source),
        "CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS": f"-L {objects}",
    }


def _run(words: list[str], variables: dict[str, str] | None = None) -> str:
    env = {**os.environ, **(variables or {})}
    done = subprocess.run(words, cwd=PROJECT, env=env, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        raise SetupError(f"{' '.join(words)} exited with {done.returncode}")
    return done.stdout
