"""Wraps the binary for npm, and in an archive."""

import json
import shutil
import tarfile
from pathlib import Path

from project import DESCRIPTION, LICENSE, PLATFORMS, ROOT, VERSION, empty_folder, run, this_platform


def write_npm(program: Path, folder: Path) -> None:
    """The launcher depends on a package for each platform, of which npm installs the one that fits."""
    platform = this_platform()
    _pack(
        {"name": platform.npm_name, "os": [platform.os], "cpu": [platform.cpu], "preferUnplugged": True},
        [program],
        folder,
    )

    launcher: dict[str, object] = {
        "name": "mcpcli",
        "bin": {"mcpcli": "mcpcli.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {other.npm_name: VERSION for other in PLATFORMS},
    }
    _pack(launcher, [ROOT / "packaging/npm/mcpcli.js", ROOT / "README.md"], folder)


def _pack(manifest: dict[str, object], files: list[Path], folder: Path) -> None:
    package = empty_folder("npm")
    for file in [*files, ROOT / "LICENSE"]:
        shutil.copy(file, package)
    manifest = {**manifest, "version": VERSION, "description": DESCRIPTION, "license": LICENSE}
    (package / "package.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    run("npm", "pack", "--silent", "--pack-destination", folder, package)


def write_archive(program: Path, folder: Path) -> None:
    name = f"mcpcli-{VERSION}-{this_platform().target}"
    man = empty_folder("man")
    run(program, "--write-man-pages", man)
    with tarfile.open(folder / f"{name}.tar.gz", "w:gz") as archive:
        for path in [
            program,
            man,
            *(ROOT / own for own in ["completions", "docs", "README.md", "CHANGELOG.md", "LICENSE"]),
        ]:
            archive.add(path, f"{name}/{path.name}", filter=_without_owner)


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member
