"""Each package, installed outside the checkout, runs the five operators from Python and C++.

pip builds the SDK once, from a git URL. That repository holds just the files of the source
distribution, and the wheel is the one that pip made on the way. With ccache, that build finds the
objects of build/release, so only what differs is compiled.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from support.runner import ROOT
from support.sdk import Sdk, output_of

FIVE_IN_PYTHON = Path(__file__).with_name("five_operators.py")
FIVE_IN_CPP = ROOT / "examples" / "five_operators.cpp"
COMPILERS_OWN = {"c", "m", "stdc++", "gcc_s", "gomp", "omp"}


def run_long(*command, **options):
    return output_of(subprocess.run(command, capture_output=True, text=True, **options))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("packages")


@pytest.fixture(scope="module")
def user(folder):
    """Runs commands with none of the variables that point at an SDK."""
    return Sdk(folder, folder / "cache")


def check_installation(user, place, command, python):
    """Everything must come from below `place`."""
    sdk = Path(output_of(user.run(command, "sdk")).strip())
    assert sdk.is_relative_to(place)
    assert "All five operators ran" in output_of(user.run(command, "run", FIVE_IN_CPP, cwd=place))
    package = Path(output_of(user.run(*python, FIVE_IN_PYTHON, cwd=place)).strip())
    assert package.resolve().is_relative_to(place)

    programs = [path for path in sdk.glob("bin/*") if not path.read_bytes().startswith(b"#!")]
    binaries = [*programs, *sdk.glob("lib64/*.so"), *package.parent.glob("*.so")]
    for name, path in re.findall(r"lib(\S+)\.so\S* => (.+)", output_of(user.run("ldd", *binaries))):
        assert name in COMPILERS_OWN or Path(path).resolve().is_relative_to(place), path
    return sdk


def new_environment(place):
    run_long(sys.executable, "-m", "venv", place)
    return place / "bin"


@pytest.fixture(scope="module")
def git_url(folder):
    run_long(sys.executable, "-m", "build", "--sdist", "--outdir", folder, ROOT)
    (archive,) = folder.glob("foothill-*.tar.gz")
    with tarfile.open(archive) as files:
        assert not any(Path(name).parts[1] == "build" for name in files.getnames())
    repository = folder / "repository"
    repository.mkdir()
    run_long("tar", "--extract", "--strip-components=1", "--file", archive, cwd=repository)
    git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@localhost"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for words in (["init"], ["add", "."], ["commit", "--message=Sources"]):
        run_long(*git, *words, env=environment)
    return f"git+{repository.as_uri()}@{run_long(*git, 'rev-parse', 'HEAD').strip()}"


def settings_that_share_objects():
    """For ccache to find an object, the compiler and the build folder's place must be the same."""
    cache = (ROOT / "build/release/CMakeCache.txt").read_text()
    (compiler,) = re.findall(r"^CMAKE_CXX_COMPILER:\w+=(.+)$", cache, re.M)
    return {"CXX": compiler, "SKBUILD_BUILD_DIR": "build/release"}


@pytest.fixture(scope="module")
def from_git(folder, git_url):
    """pip keeps the wheel that it builds from a URL that names a commit."""
    commands = new_environment(folder / "from_git")
    environment = {
        k: v for k, v in os.environ.items() if k not in ("PIP_NO_CACHE_DIR", "PYTHONPATH")
    } | settings_that_share_objects()
    run_long(commands / "pip", "install", "--cache-dir", folder / "pip", git_url, env=environment)
    shutil.rmtree(folder / "repository")
    return commands


@pytest.fixture(scope="module")
def from_wheel(folder, from_git):
    (wheel,) = folder.glob("pip/**/foothill-*-cp311-abi3-linux_*.whl")
    commands = new_environment(folder / "from a wheel")
    run_long(commands / "python", "-m", "pip", "install", wheel)
    return commands


def test_the_git_url(user, from_git):
    check_installation(user, from_git.parent, from_git / "foothill", [from_git / "python"])


def test_the_wheel(user, from_wheel):
    check_installation(user, from_wheel.parent, from_wheel / "foothill", [from_wheel / "python"])
    listed = output_of(user.run(from_wheel / "python", "-m", "pip", "freeze"))
    assert re.findall(r"^\w+", listed, re.M) == ["foothill", "numpy"]


@pytest.mark.parametrize("installed", ["from_git", "from_wheel"])
def test_foothill_python_trains(user, installed, request):
    """build.sh has made an environment with torch_npu, which saves the download."""
    commands, cache = (
        request.getfixturevalue(installed),
        os.environ.get("NPU_TEST_CACHE", user.cache),
    )
    script = shutil.copy(ROOT / "examples/train_on_npu.py", commands.parent)
    ended = user.run(commands / "foothill", "python", "--check", script, XDG_CACHE_HOME=cache)
    assert (ended.returncode, ended.stdout) == (0, "loss 0.00 on npu:0\n"), ended.stderr


def test_the_wheels_sdk_builds_a_vendor_style_project_and_a_kernel(user, from_wheel, tmp_path):
    script = """
        set -eu
        source "$(foothill sdk)/set_env.sh"
        cmake -G Ninja -S "$EXAMPLES/vendor_style" -B . >&2; cmake --build . >&2; ./two_streams
        foothill run "$EXAMPLES/kernels/leaky_relu.cpp" "$EXAMPLES/kernels/on_cpu.cpp" >&2
    """
    path = f"{from_wheel}:{os.environ['PATH']}"
    result = user.run("bash", "-c", script, cwd=tmp_path, PATH=path, EXAMPLES=ROOT / "examples")
    assert output_of(result) == "The last of 1000000 quarters truncates to 249999.\n"


def test_the_wheels_sdk_has_all_that_a_built_one_has(user, from_wheel, sdk):
    carried = Path(output_of(user.run(from_wheel / "foothill", "sdk")).strip())
    built = [path.relative_to(sdk.root) for path in sdk.root.rglob("*")]
    assert [p for p in built if p.parts[0] != "python" and not (carried / p).exists()] == []


def cpack(generator, folder):
    run_long(
        "cpack", "--config", ROOT / "build/release/CPackConfig.cmake", "-G", generator, "-B", folder
    )


@pytest.mark.skipif(
    shutil.which("dpkg-shlibdeps") is None, reason="this system is not Debian's kind"
)
def test_the_debian_package(user, tmp_path):
    cpack("DEB", tmp_path)
    (package,) = tmp_path.glob("foothill_*.deb")
    assert "libgomp1" in run_long("dpkg-deb", "--field", package, "Depends")

    # dpkg installs it under a folder that it takes for /, whose database is a copy of the system's.
    root = tmp_path / "root"
    database = root / "var/lib/dpkg"
    database.mkdir(parents=True)
    shutil.copy("/var/lib/dpkg/status", database)
    dpkg = ["dpkg", f"--root={root}", "--log=/dev/null", "--force-not-root", "--force-bad-path"]
    dpkg += ["--force-script-chrootless", "--no-triggers"]
    run_long(*dpkg, "--install", package)

    as_debians_python = (
        "import runpy, site, sys; site.addsitedir(sys.argv[1]); runpy.run_path(sys.argv[2])"
    )
    python = [sys.executable, "-c", as_debians_python, root / "usr/lib/python3/dist-packages"]
    sdk = check_installation(user, root, root / "usr/bin/foothill", python)
    assert sdk == root / "opt/foothill"
    run_long(*dpkg, "--remove", "foothill")
    assert not sdk.exists()


def test_the_tarball(user, tmp_path):
    cpack("TGZ", tmp_path)
    place = tmp_path / "unpacked"
    place.mkdir()
    run_long("tar", "--extract", "--file", *tmp_path.glob("foothill-*.tar.gz"), cwd=place)
    (sdk,) = place.iterdir()
    python = ["bash", "-c", 'source "$0/set_env.sh" && exec "$@"', sdk, sys.executable]
    assert check_installation(user, place, sdk / "bin" / "foothill", python) == sdk
