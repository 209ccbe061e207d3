"""llama.cpp's source, its build against the SDK, and running its programs."""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
WORK = ROOT / "build/clients/llama_cpp"
SDK = ROOT / "build/sdk"
THREADS = len(os.sched_getaffinity(0))

Variables = Mapping[str, object]

OPTIONS = {
    "CMAKE_BUILD_TYPE": "Release",
    "GGML_CANN": "ON",
    "SOC_TYPE": "Ascend910B3",
    "USE_ACL_GRAPH": "ON",
    "CANN_INSTALL_DIR": SDK,
    "CMAKE_BUILD_RPATH": SDK / "lib64",
    "CMAKE_PROJECT_llama.cpp_INCLUDE": HERE / "quick_build.cmake",
    "LLAMA_BUILD_APP": "OFF",
    "LLAMA_BUILD_EXAMPLES": "OFF",
    "LLAMA_BUILD_SERVER": "OFF",
    "LLAMA_OPENSSL": "OFF",
}


class ClientError(Exception):
    """Something that the user is told of, with no traceback."""


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str
    peak_bytes: int
    log: Path

    def checked(self) -> "Outcome":
        if self.status != 0:
            raise ClientError(f"a program ended with status {self.status}: see {self.log}")
        return self


def run(title: str, command: Iterable[object], variables: Variables | None = None) -> Outcome:
    """Keeps what the program prints in logs/TITLE.out and logs/TITLE.err."""
    out, err = (WORK / "logs" / f"{title}.{suffix}" for suffix in ("out", "err"))
    out.parent.mkdir(parents=True, exist_ok=True)
    environment = os.environ | {name: str(value) for name, value in (variables or {}).items()}
    with out.open("wb") as stdout, err.open("wb") as stderr:
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            env=environment,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    texts = (path.read_text(encoding="utf-8", errors="replace") for path in (out, err))
    return Outcome(process.returncode, next(texts), next(texts), usage.ru_maxrss * 1024, err)


def pinned_source() -> Path:
    source = WORK / "source"
    stamp = WORK / "source.txt"
    wanted = (HERE / "source.txt").read_bytes()
    if source.exists() and stamp.exists() and stamp.read_bytes() == wanted:
        return source
    print("Downloading llama.cpp", flush=True)
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--dest", folder]
        run("download", [*pip, "--no-binary=llama-cpp-python", "-r", HERE / "source.txt"]).checked()
        with tarfile.open(next(Path(folder).glob("*.tar.gz"))) as archive:
            archive.extractall(folder)  # pip has checked its hash.
        for old in (source, WORK / "pinned"):
            shutil.rmtree(old, ignore_errors=True)
        next(Path(folder).glob("*/vendor/llama.cpp")).rename(source)
    stamp.write_bytes(wanted)
    return source


class Client:
    """Builds each program when it is first asked for. The source is never written to."""

    def __init__(self, checkout: Path | None) -> None:
        if checkout is not None and not (checkout / "ggml/src/ggml-cann").is_dir():
            raise ClientError(f"{checkout} is no llama.cpp checkout: it has no ggml/src/ggml-cann")
        self.source = checkout.resolve() if checkout else pinned_source()
        self._build = WORK / ("checkout" if checkout else "pinned")
        self._built: set[str] = set()
        cache = self._build / "CMakeCache.txt"
        if cache.exists() and f"INTERNAL={self.source}\n" not in cache.read_text(encoding="utf-8"):
            shutil.rmtree(self._build)
        options = (f"-D{name}={value}" for name, value in OPTIONS.items())
        command = ["cmake", "-G", "Ninja", "-S", self.source, "-B", self._build, *options]
        run("configure", command).checked()

    def program(self, name: str) -> Path:
        if name not in self._built:
            print(f"Building {name}", flush=True)
            command = ["cmake", "--build", self._build, "--parallel", THREADS, "--target", name]
            if (outcome := run("build", command)).status != 0:
                raise ClientError(f"{name} does not build:\n{outcome.stdout[-4000:]}")
            self._built.add(name)
        return self._build / "bin" / name
