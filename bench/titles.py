"""The name of the machine, and the choice of cases by their titles."""

import platform
import re
from collections.abc import Sequence
from pathlib import Path


def processor() -> str:
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.M))
    if "model name" not in fields:
        return platform.machine()
    return (
        f"{fields['model name']} (family {fields.get('cpu family')}, model {fields.get('model')})"
    )


def matches(title: str, words: Sequence[str]) -> bool:
    return all(any(part in title.lower() for part in word.lower().split("|")) for word in words)
