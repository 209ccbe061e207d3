"""The environment in the user's cache: conda-forge's CPU build of PyTorch, and PyPI's torch_npu."""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from wheel_filter import without_vendor_headers

TORCH_NPU_VERSION = "2.13.0"
CONDA_PACKAGES = (
    "python=3.12",
    "pip",
    f"pytorch-cpu={TORCH_NPU_VERSION}",
    "onednn[build=omp*]",
    "numpy",
    "pyyaml",
)
# The makers' own build of the library behind pixi. It installs conda packages without conda.
CONDA_LIBRARY = "py-rattler>=0.15,<1"


class SetUpError(Exception):
    pass


def say(message: str) -> None:
    print(f"foothill: {message}", file=sys.stderr, flush=True)


def cache_folder() -> Path:
    named = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (named if named.is_absolute() else Path.home() / ".cache") / "foothill"


def run(purpose: str, *command: str | Path) -> None:
    """Its output goes to standard error, since standard output is the user's program's."""
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables["PIP_ROOT_USER_ACTION"] = "ignore"
    ended = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=variables)
    if ended.returncode != 0:
        raise SetUpError(f"could not {purpose}: see above. The next run starts afresh.")


def install_pytorch(prefix: Path, scratch: Path) -> None:
    purpose = "install PyTorch from conda-forge"
    for conda in filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))):
        channel = ("--override-channels", "--channel", "conda-forge")
        run(purpose, conda, "create", "--yes", "--prefix", prefix, *channel, *CONDA_PACKAGES)
        return
    tools = scratch / "tools"
    run("make a virtual environment", sys.executable, "-m", "venv", tools)
    run("get an installer", tools / "bin/python", "-m", "pip", "install", CONDA_LIBRARY)
    installer = Path(__file__).with_name("conda_install.py")
    run(purpose, tools / "bin/python", "-B", installer, prefix, *CONDA_PACKAGES)


def install_torch_npu(prefix: Path, scratch: Path) -> None:
    pip = (prefix / "bin/python", "-m", "pip")
    wanted = f"torch-npu=={TORCH_NPU_VERSION}"
    downloads = scratch / "downloads"
    only_the_wheel = ("--no-deps", "--only-binary=:all:")
    run("download torch_npu", *pip, "download", *only_the_wheel, "--dest", downloads, wanted)
    (wheel,) = downloads.glob("*.whl")
    run("install torch_npu", *pip, "install", "--no-deps", without_vendor_headers(wheel, scratch))
    # Without protobuf, torch_npu's graph mode fails before it can be told why it cannot work.
    run("install pytest and protobuf", *pip, "install", "pytest", "protobuf")
    # A package that asks for another PyTorch would bring PyPI's CUDA build.
    constraints = prefix / "constraints.txt"
    constraints.write_text(f"torch=={TORCH_NPU_VERSION}\n{wanted}\n", encoding="utf-8")
    settings = f"[install]\nconstraint = {constraints.as_uri()}\n"
    (prefix / "pip.conf").write_text(settings, encoding="utf-8")


def make_environment(prefix: Path, reason: str) -> None:
    say(f"{reason}. Making an environment with it in {prefix}")
    say("this is done once. It downloads about 400 MB, and takes 2 GB of disk.")
    shutil.rmtree(prefix, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        say("step 1 of 2: Python and a CPU build of PyTorch")
        install_pytorch(prefix, Path(scratch))
        say("step 2 of 2: torch_npu, without the headers that are under the CANN licence")
        install_torch_npu(prefix, Path(scratch))
    say("the environment is ready. Add to it with: foothill python -m pip install NAME")


def ready_environment(reason: str) -> Path:
    """Returns its Python. One process makes it, and any others wait for that one."""
    prefix = cache_folder() / f"torch-npu-{TORCH_NPU_VERSION}"
    finished = prefix / ".finished"
    if not finished.exists():
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with open(f"{prefix}.lock", "w", encoding="utf-8") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                say(f"waiting for another process to make {prefix}")
                fcntl.flock(lock, fcntl.LOCK_EX)
            if not finished.exists():
                make_environment(prefix, reason)
                finished.touch()
    return prefix / "bin/python"
