"""Runs llama.cpp's test-backend-ops, which compares each operation with its CPU back end."""

import csv
import re
import tomllib
from collections import Counter, defaultdict
from dataclasses import dataclass

from client import HERE, Client, ClientError, Variables, run

PASSED = re.compile(r"^  (\w+\(.*\)): \x1b\[1;32mOK", re.M)
WITHOUT_REFERENCE = re.compile(r"^  (\w+\(.*\)): not supported \[CPU", re.M)


@dataclass(frozen=True)
class ClientBug:
    """An entry of client_bugs.toml."""

    where: str
    cases: dict[str, str]  # For each operation, a pattern that is searched for in the parameters.
    passes_alone: bool = False


def known_bugs() -> dict[str, ClientBug]:
    entries = tomllib.loads((HERE / "client_bugs.toml").read_text(encoding="utf-8"))
    return {name: ClientBug(**entry) for name, entry in entries.items()}


def cases_by_support(client: Client, chosen: list[str]) -> tuple[dict[str, list[str]], int]:
    """The parameters of the supported cases by operation, and the number of the others."""
    command = [client.program("test-backend-ops"), "support", "-b", "CANN0", "--output", "csv"]
    rows = list(csv.DictReader(run("support", command).checked().stdout.splitlines()))
    if unknown := set(chosen) - {row["op_name"] for row in rows}:
        raise ClientError(f"test-backend-ops has no operation {', '.join(sorted(unknown))}")
    rows = [row for row in rows if not chosen or row["op_name"] in chosen]
    supported = defaultdict(list)
    for row in rows:
        if row["supported"] == "1":
            supported[row["op_name"]].append(row["op_params"])
    return supported, sum(row["supported"] != "1" for row in rows)


@dataclass
class Batch:
    """Cases for one process, and a pattern that selects just those."""

    cases: list[str]
    pattern: str


def batches_of(
    operation: str, cases: list[str], bugs: dict[str, ClientBug], aside: Counter[str]
) -> list[Batch]:
    usual, alone = Batch(cases, "^"), []
    for name, bug in bugs.items():
        if pattern := bug.cases.get(operation):
            affected = [case for case in usual.cases if re.search(pattern, case)]
            usual.cases = [case for case in usual.cases if case not in affected]
            usual.pattern += f"(?!.*(?:{pattern}))"
            if bug.passes_alone:
                alone += [Batch([case], f"^{re.escape(case)}$") for case in affected]
            else:
                aside[name] += len(affected)
    return [usual, *alone]


def run_batch(
    client: Client, title: str, operation: str, batch: Batch, variables: Variables
) -> Counter[str]:
    command: list[object] = [client.program("test-backend-ops"), "-b", "CANN0", "-o", operation]
    outcome = run(title, [*command, "-p", batch.pattern], variables)
    counts: Counter[str] = Counter()
    left = Counter(f"{operation}({case})" for case in batch.cases)
    for verdict, pattern in (("passed", PASSED), ("unchecked", WITHOUT_REFERENCE)):
        found = left & Counter(pattern.findall(outcome.stdout))
        counts[verdict], left = found.total(), left - found
    counts["failed"] = left.total()
    if left or outcome.status != 0:
        counts["failed runs"] = 1
        cause = next(iter(left), f"{operation} ended with status {outcome.status}")
        print(f"FAILED: {cause}\n  see {outcome.log.with_suffix('.*')}")
    return counts


def test_operations(
    client: Client, chosen: list[str], sets_aside: bool, variables: Variables
) -> bool:
    """Each operation has its own process, since the back end aborts on any refusal."""
    supported, unsupported = cases_by_support(client, chosen)
    bugs = known_bugs() if sets_aside else {}
    totals: Counter[str] = Counter()
    aside: Counter[str] = Counter()
    for operation, cases in sorted(supported.items()):
        counts: Counter[str] = Counter()
        for number, batch in enumerate(batches_of(operation, cases, bugs, aside)):
            counts += run_batch(client, f"ops-{operation}-{number}", operation, batch, variables)
        print(f"{operation:<20} {counts['passed']:4} passed, {counts['failed']} failed", flush=True)
        totals += counts
    print(
        f"\n{totals['passed']} passed, {totals['failed']} failed, {unsupported} not supported by"
        f" the Ascend back end, {totals['unchecked']} not by the CPU one that checks it."
    )
    for name, count in aside.items():
        print(f"{count:4} set aside for a bug in llama.cpp: {name}, at {bugs[name].where}")
    return totals["failed runs"] == 0
