"""Reads what the comments in a file of faulty programs say that each must be told."""

import re
from dataclasses import dataclass


@dataclass
class Expected:
    severity: str
    check: str
    pattern: str
    place: str


def expectations(path):
    found = {}
    lines = path.read_text().splitlines()
    for index, line in enumerate(lines):
        if start := re.match(r"CASE(?:_ON)?\((\w+)", line):
            current = start[1]
            found.setdefault(current, None)
        if note := re.match(r"\s*// (?:for (\w+): )?(error|warning) ([\w-]+): (.*)", line):
            code = next(i for i in range(index, len(lines)) if "// " not in lines[i])
            place = f"{path.name}:{code + 1}"
            found[note[1] or current] = Expected(note[2], note[3], note[4], place)
    return found


def check_names(root):
    table = (root / "src/base/checks.h").read_text().split("kCheckNames[] =")[1]
    return re.findall(r'"([\w-]+)"', table)
