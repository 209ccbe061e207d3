"""The second half of `foothill python`: it picks a Python with torch_npu, and becomes it.

The arguments are "checking" or "plain", the usual cache folder, a cache folder that can be written,
and then that Python's own. Either folder is "" if there is none. The launcher uses only the
standard library, since it runs on whichever Python the user has.
"""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from environment import SetUpError, ready_environment, say
from installation import Installation, inspect

SDK = Path(__file__).resolve().parents[2]
CPU_BUILD_RULE = "PyTorch must be a CPU build, since PyPI's CUDA build aborts with torch_npu."


def choose_installation(usual_cache: str, writable_cache: str) -> Installation:
    current = inspect(sys.executable)
    if current.torch_npu:
        return current
    on_path = shutil.which("python3")
    if on_path and Path(on_path).parent != Path(sys.executable).parent:
        other = inspect(on_path)
        if other.torch_npu:
            return other
    reason = f"{sys.executable} has no torch_npu"
    if current.has_gpu_build:
        reason += f", and its PyTorch is a GPU build. {CPU_BUILD_RULE[:-1]}"
    # The user's own packages, which may include a CUDA build, would hide the environment's.
    os.environ["PYTHONNOUSERSITE"] = "1"
    return inspect(str(ready_environment(usual_cache, writable_cache, reason)))


def launch(mode: str, usual_cache: str, writable_cache: str, *arguments: str) -> None:
    chosen = choose_installation(usual_cache, writable_cache)
    # pip must stay usable, since it is how a wrong PyTorch is replaced.
    if chosen.has_gpu_build and arguments[:2] != ("-m", "pip"):
        raise SetUpError(
            f"{CPU_BUILD_RULE} {chosen.python} has a GPU build. Replace it with a CPU build, or "
            "run this from a Python without torch_npu, and Foothill will make an environment."
        )
    # On a CPU the queue costs time, and delays an error past its line.
    os.environ.setdefault("TASK_QUEUE_ENABLE", "0")
    if mode == "checking":
        # The queue would make calls later and on another thread, away from the program's lines.
        os.environ["TASK_QUEUE_ENABLE"] = "0"
        # Checking mode sets this for a moment, which is safe among threads only if it exists.
        os.environ.setdefault("LD_PRELOAD", "")
    if chosen.misplaced_init_file:
        os.environ.setdefault("TORCH_ACL_INIT_CONFIG_PATH", chosen.misplaced_init_file)
    os.environ["PATH"] = f"{Path(chosen.python).parent}:{os.environ.get('PATH', os.defpath)}"
    start = '. "$0/set_env.sh" && exec "$@"'
    os.execvp("bash", ["bash", "-c", start, str(SDK), chosen.python, *arguments])


def main() -> None:
    try:
        launch(*sys.argv[1:])
    except (SetUpError, OSError) as error:
        say(f"error: {error}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
