"""What a Python has of PyTorch and torch_npu. Neither is imported, which takes seconds or aborts.

Run as a program, it prints that for its own Python, as JSON.
"""

from __future__ import annotations

import json
import runpy
import subprocess
import sys
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path


@dataclass(frozen=True)
class Installation:
    python: str
    torch: str = ""  # The packages' folders, or empty.
    torch_npu: str = ""
    has_gpu_build: bool = False

    @property
    def misplaced_init_file(self) -> str:
        """torch_npu's file for aclInit, unless it lies beside torch, where torch_npu looks."""
        own = Path(self.torch_npu) / "acl_default.json"
        is_found = (Path(self.torch).parent / "torch_npu" / own.name).exists()
        return str(own) if own.exists() and not is_found else ""


def folder_of(package: str) -> str:
    found = find_spec(package)
    return str(Path(found.origin).parent) if found and found.origin else ""


def own_installation() -> Installation:
    torch = folder_of("torch")
    described = Path(torch, "version.py")
    version = runpy.run_path(str(described)) if torch and described.exists() else {}
    has_gpu_build = bool(version.get("cuda") or version.get("hip"))
    return Installation(sys.executable, torch, folder_of("torch_npu"), has_gpu_build)


def inspect(python: str) -> Installation:
    if python == sys.executable:
        return own_installation()
    answer = subprocess.run([python, "-B", __file__], stdin=subprocess.DEVNULL, capture_output=True)
    if answer.returncode != 0:
        return Installation(python)
    return Installation(**json.loads(answer.stdout.splitlines()[-1]))


if __name__ == "__main__":
    print(json.dumps(asdict(own_installation())))
