"""Registers, selects and runs cases."""

import textwrap
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from .bench import Bench
from .errors import Failure, SetupError
from .user import User

Body = Callable[[User], None]


@dataclass(frozen=True)
class Case:
    name: str
    body: Body
    server_name: str = ""


_CASES: list[Case] = []


def register(case: Case) -> None:
    _CASES.append(case)


def on(*server_names: str) -> Callable[[Body], Body]:
    """Makes a function one case for each of these servers, named `SERVER/FUNCTION`."""

    def decorate(body: Body) -> Body:
        for server_name in server_names:
            register(Case(f"{server_name}/{body.__name__}", body, server_name))
        return body

    return decorate


def select(filters: Sequence[str]) -> list[Case]:
    return [case for case in _CASES if not filters or any(part in case.name for part in filters)]


def run(cases: Sequence[Case], bench: Bench) -> int:
    """Prints a line for each case, and gives the number that failed."""
    failed = 0
    for case in cases:
        started = time.monotonic()
        report = _attempt(case, bench)
        print(f"{'FAIL' if report else 'ok':4}  {case.name} ({time.monotonic() - started:.1f} s)", flush=True)
        if report:
            failed += 1
            print(textwrap.indent(report.rstrip(), " " * 6), flush=True)
    return failed


def _attempt(case: Case, bench: Bench) -> str | None:
    with ExitStack() as cleanup:
        user = User(bench, case.server_name, cleanup)
        try:
            case.body(user)
        except SetupError:
            raise
        except Failure as failure:
            return f"{failure}\n{user.last_command()}"
        except Exception:  # Output of an unforeseen shape fails this case, not the run.
            return traceback.format_exc() + user.last_command()
    return None
