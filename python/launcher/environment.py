"""The environment in the user's cache: conda-forge's CPU build of PyTorch, and PyPI's torch_npu."""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from wheel_filter import without_vendor_headers

TORCH_NPU_VERSION = "2.13.0"
NAME = f"torch-npu-{TORCH_NPU_VERSION}"
FINISHED = ".finished"  # Made last.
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
INSTALLER_SETTINGS = (".condarc", ".mambarc", ".netrc", ".pip", ".config/conda", ".config/pip")


class SetUpError(Exception):
    pass


def say(message: str) -> None:
    print(f"foothill: {message}", file=sys.stderr, flush=True)


@dataclass(frozen=True)
class SetUp:
    prefix: Path
    scratch: Path
    lock: int  # The installers hold it too, so a run that follows a killed one waits for them.

    def variables(self) -> dict[str, str]:
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        variables["PIP_ROOT_USER_ACTION"] = "ignore"
        home = Path(os.path.expanduser("~"))
        if not (os.path.isdir(home) and os.access(home, os.W_OK)):
            variables["HOME"] = str(self.stand_in_for(home))
        return variables

    def stand_in_for(self, home: Path) -> Path:
        """The installers write in the home folder, and find the user's mirrors there."""
        stand_in = self.scratch / "home"
        for name in INSTALLER_SETTINGS:
            link = stand_in / name
            link.parent.mkdir(parents=True, exist_ok=True)
            if os.path.exists(home / name) and not link.exists():
                link.symlink_to(home / name)
        return stand_in

    def run(self, purpose: str, *command: str | Path) -> None:
        """Its output goes to standard error, since standard output is the user's program's."""
        ended = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            env=self.variables(),
            pass_fds=[self.lock],
        )
        if ended.returncode != 0:
            raise SetUpError(f"could not {purpose}: see above. The next run starts afresh.")


def install_pytorch(set_up: SetUp) -> None:
    prefix, scratch, run = set_up.prefix, set_up.scratch, set_up.run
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


def install_torch_npu(set_up: SetUp) -> None:
    prefix, scratch, run = set_up.prefix, set_up.scratch, set_up.run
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


def make_environment(set_up: SetUp, reason: str) -> None:
    say(f"{reason}. Making an environment with it in {set_up.prefix}")
    say("this is done once. It downloads about 400 MB, and takes 2 GB of disk.")
    for remains in (set_up.prefix, set_up.scratch):
        if remains.exists():
            shutil.rmtree(remains)
    set_up.scratch.mkdir()
    try:
        say("step 1 of 2: Python and a CPU build of PyTorch")
        install_pytorch(set_up)
        say("step 2 of 2: torch_npu, without the headers that are under the CANN licence")
        install_torch_npu(set_up)
    finally:
        shutil.rmtree(set_up.scratch, ignore_errors=True)
    say("the environment is ready. Add to it with: foothill python -m pip install NAME")


def is_ready(prefix: Path) -> bool:
    return os.path.exists(prefix / FINISHED) and os.path.exists(prefix / "bin/python")


def ready_environment(usual_cache: str, writable_cache: str, reason: str) -> Path:
    """Returns its Python. One process makes it, and any others wait for that one."""
    for cache in filter(None, (usual_cache, writable_cache)):
        if is_ready(Path(cache, NAME)):
            return Path(cache, NAME, "bin/python")
    if not writable_cache:
        raise SetUpError(
            f"{reason}, and there is no cache folder for an environment with it. "
            "Set XDG_CACHE_HOME to a folder you can write to"
        )
    prefix = Path(writable_cache, NAME)
    with open(f"{prefix}.lock", "w", encoding="utf-8") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another process to make {prefix}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_ready(prefix):
            make_environment(SetUp(prefix, Path(f"{prefix}.scratch"), lock.fileno()), reason)
            (prefix / FINISHED).touch()
    return prefix / "bin/python"
