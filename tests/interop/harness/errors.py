"""The two ways to fail, and assertions that say what they saw."""


class SetupError(Exception):
    """Something could not be built or installed. It ends the run."""


class Failure(Exception):
    """One case failed."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


def expect_equal(actual: object, wanted: object) -> None:
    expect(actual == wanted, f"wanted {wanted!r}, got {actual!r}")


def expect_in(text: str, *parts: str) -> None:
    for part in parts:
        expect(part in text, f"{part!r} is missing from {text[:1000]!r}")
