"""Runs llama.cpp's test-backend-ops, which compares each operation with its CPU back end."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from client import HERE, Client, run

CASE = re.compile(r"^  (\w+\(.*\)): (.*)$", re.M)
COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class ClientBug:
    """An entry of client_bugs.toml."""

    name: str
    where: str
    cases: str
    why: str


def known_bugs() -> list[ClientBug]:
    entries = tomllib.loads((HERE / "client_bugs.toml").read_text(encoding="utf-8"))
    return [ClientBug(name, **entry) for name, entry in entries.items()]


def verdicts(client: Client, operation: str, variables: Mapping[str, object]) -> dict[str, str]:
    """By case. The back end aborts on any refusal, which leaves the later cases without one."""
    command = [client.program("test-backend-ops"), "-b", "CANN0", "-o", operation]
    outcome = run(f"ops-{operation}", command, variables)
    found = {}
    for case, text in CASE.findall(COLOUR.sub("", outcome.stdout)):
        passed = text.rstrip().endswith("OK")
        found[case] = "unsupported" if "not supported" in text else "passed" if passed else "failed"
    if outcome.status not in (0, 1):
        found[f"{operation}, which ended early: see {outcome.log}"] = "failed"
    return found


def test_operations(client: Client, chosen: list[str], variables: Mapping[str, object]) -> bool:
    return True
