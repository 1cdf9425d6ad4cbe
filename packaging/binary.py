"""Builds the binary twice: once to record which code runs, and again to lay that code out together."""

import hashlib
import os
import shutil
import sys
from pathlib import Path

import training
from project import ROOT, TARGET_FOLDER, WORK, BuildError, empty_folder, output_of, run, rustc_detail, this_platform

MATURIN = "maturin==1.17.3"
PROFILE = "dist"
# Instrumenting keeps even uncalled code, and nix's functions for baud rates name symbols that a static glibc lacks.
# GNU ld can leave those unresolved; lld cannot.
LENIENT_LINKING = ["-Clink-arg=-fuse-ld=bfd", "-Clink-arg=-Wl,--unresolved-symbols=ignore-all"]


def build_with_wheel(folder: Path) -> Path:
    """Puts the wheel into the folder, and returns the binary that it holds."""
    profdata = _find_profdata()
    maturin = _install_maturin()
    platform = this_platform()
    program = TARGET_FOLDER / platform.target / PROFILE / platform.program
    options = ["--locked", "--profile", PROFILE, "--target", platform.target]

    counts = empty_folder("counts")
    leniency = LENIENT_LINKING if platform.os == "linux" else []
    instrumented = _environment(f"-Cprofile-generate={counts}")
    run("cargo", "rustc", "--bin", "mcpcli", *options, "--", *leniency, env=instrumented)
    training.train(program, empty_folder("training"))
    profile = _merge(profdata, counts)
    layout = _start_up_layout(profdata, program) if platform.os == "linux" else []

    # A static binary needs no C library, so it suits the oldest tag that Rust supports.
    tags = ["--compatibility", "manylinux2014"] if platform.os == "linux" else []
    optimised = _environment(f"-Cprofile-use={profile}", *layout)
    run(maturin, "build", *options, "--bindings", "bin", "--out", folder, *tags, env=optimised)
    return program


def _environment(*own_flags: str) -> dict[str, str]:
    cargo_home = os.environ.get("CARGO_HOME", Path.home() / ".cargo")
    flags = [*own_flags, f"--remap-path-prefix={cargo_home}=cargo", f"--remap-path-prefix={ROOT}=mcpcli"]
    if this_platform().os != "darwin":
        flags.append("-Ctarget-feature=+crt-static")
    if this_platform().os == "linux":
        # Relocating the binary's megabyte of pointers would be the largest part of a small call.
        flags.append("-Crelocation-model=static")
    # This form keeps a path with spaces in one piece.
    return {"CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags)}


def _merge(profdata: str, counts: Path) -> Path:
    merged = counts / "merged.profdata"
    run(profdata, "merge", "--output", merged, *counts.glob("*.profraw"))
    # Cargo builds again only if a flag changes, so the name must follow the content.
    digest = hashlib.sha256(merged.read_bytes()).hexdigest()
    return merged.rename(counts / f"{digest[:16]}.profdata")


def _start_up_layout(profdata: str, program: Path) -> list[str]:
    """The flags that put the functions of a small call side by side, so that it faults in half as many pages of code.

    The compiler's own layout follows how often code runs, and takes code that runs once for cold.
    """
    lld_folder = _rustup_tools() / "gcc-ld"
    if not lld_folder.is_dir():
        print("this toolchain has no lld, so the binary will start a little more slowly", file=sys.stderr)
        return []

    names: list[str] = []
    for counts in training.count_small_calls(program, empty_folder("start-up")):
        covered = output_of(profdata, "show", "--covered", str(counts))
        # A private function's name has its unit and a semicolon in front.
        names += [line.rpartition(";")[2] for line in covered.splitlines()]
    order = WORK / "start-up" / "order.txt"
    order.write_text("\n".join(names), encoding="utf-8")

    # Without the last option, lld would scatter the standard library and libc, which have no counts.
    options = [f"--symbol-ordering-file={order}", "--no-warn-symbol-ordering", "--call-graph-profile-sort=none"]
    arguments = [f"-B{lld_folder}", "-fuse-ld=lld"]
    for option in options:
        arguments += ["-Xlinker", option]
    return [f"-Clink-arg={argument}" for argument in arguments]


def _rustup_tools() -> Path:
    return Path(output_of("rustc", "--print", "target-libdir")).with_name("bin")


def _install_maturin() -> Path:
    venv = WORK / "venv"
    programs = venv / ("Scripts" if os.name == "nt" else "bin")
    suffix = ".exe" if os.name == "nt" else ""
    run(sys.executable, "-m", "venv", venv)
    run(programs / f"python{suffix}", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", MATURIN)
    return programs / f"maturin{suffix}"


def _find_profdata() -> str:
    """The format of a profile changes with LLVM, so this must be the llvm-profdata of the compiler's own version."""
    version = rustc_detail("LLVM version")
    of_conda = WORK / f"llvm-{version}"
    folders = os.pathsep.join([str(_rustup_tools()), str(of_conda / "bin")])

    found = shutil.which("llvm-profdata", path=folders) or shutil.which(f"llvm-profdata-{version.split('.')[0]}")
    if found is None and shutil.which("micromamba"):
        run(
            "micromamba",
            "create",
            "--yes",
            "--quiet",
            "--prefix",
            of_conda,
            "--channel",
            "conda-forge",
            f"llvm-tools={version}",
        )
        found = shutil.which("llvm-profdata", path=folders)
    if found is None:
        raise BuildError(f"llvm-profdata {version} was not found; run: rustup component add llvm-tools")
    return found
