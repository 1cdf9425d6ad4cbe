"""Where things are."""

from pathlib import Path

INTEROP = Path(__file__).resolve().parents[1]
PROJECT = INTEROP.parents[1]
CACHE = (INTEROP / ".cache").resolve()
PINS = INTEROP / "pins"
PROGRAMS = INTEROP / "programs"
