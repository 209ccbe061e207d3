"""How `foothill python` picks or makes a Python. tests/npu runs it with the real packages."""

import ast
import fcntl
import os
import runpy
import signal
import subprocess
import sys
import zipfile

import pytest

from support.runner import ROOT
from support.sdk import output_of


@pytest.fixture
def python_with(tmp_path):
    """Makes a Python whose torch and torch_npu are empty packages. Returns the PATH for it."""

    def make(*packages, cuda=None):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
        (site,) = tmp_path.glob("lib/python*/site-packages")
        for name in packages:
            (site / name).mkdir()
            (site / name / "__init__.py").touch()
            (site / name / "version.py").write_text(f"cuda = {cuda!r}")
        return f"{tmp_path / 'bin'}:{os.defpath}"

    return make


def test_the_current_python_is_used_if_it_has_torch_npu(sdk, python_with, tmp_path):
    program = """if True:
        import os, sys
        names = "ASCEND_HOME_PATH FOOTHILL_SOC FOOTHILL_TRACE TASK_QUEUE_ENABLE".split()
        print(sys.prefix, *map(os.environ.get, names), *sys.argv[1:], input(), sep="|")
        sys.exit(7)
    """
    words = ["python", "--soc", "ascend310p", "--trace", "-c", program, "--check", "a b"]
    ended = sdk.foothill(*words, stdin="in\n", PATH=python_with("torch", "torch_npu"))
    assert (ended.returncode, ended.stderr) == (7, "")
    assert ended.stdout == f"{tmp_path}|{sdk.root}|ascend310p|1|0|--check|a b|in\n"


def test_the_task_queue_is_the_users_choice_except_in_checking_mode(sdk, python_with):
    settings = {"PATH": python_with("torch", "torch_npu"), "TASK_QUEUE_ENABLE": 2}
    show = ["-c", "import os; print(os.environ['TASK_QUEUE_ENABLE'])"]
    assert output_of(sdk.foothill("python", *show, **settings)) == "2\n"
    assert output_of(sdk.foothill("python", "--check", *show, **settings)) == "0\n"
    assert output_of(sdk.foothill("python", *show, FOOTHILL_CHECK="on", **settings)) == "0\n"


def test_a_cuda_build_is_refused(sdk, python_with):
    ended = sdk.foothill("python", "-c", "1", PATH=python_with("torch", "torch_npu", cuda="13.0"))
    assert ended.returncode == 2
    rule = "PyTorch must be a CPU build, since PyPI's CUDA build aborts with torch_npu."
    assert ended.stderr.startswith(f"foothill: error: {rule}")


def test_a_bad_flag_is_refused_before_anything_is_installed(sdk, python_with):
    ended = sdk.foothill("python", "--soc", "z80", "-c", "1", PATH=python_with())
    assert ended.returncode == 2
    assert ended.stderr.startswith('foothill: error: FOOTHILL_SOC is "z80"')


def test_a_failed_set_up_is_not_taken_for_an_environment(sdk, python_with, tmp_path):
    path, conda = python_with("torch", cuda="13.0"), tmp_path / "bin/micromamba"
    conda.write_text('#!/bin/sh\nmkdir -p "$4/bin" && echo no network && exit 1')
    conda.chmod(0o755)
    for _ in range(2):
        ended = sdk.foothill("python", "-c", "1", PATH=path, XDG_CACHE_HOME=tmp_path / "cache")
        assert (ended.returncode, ended.stdout) == (2, "")
        for words in ("must be a CPU build", "Making an environment", "no network", "could not"):
            assert words in ended.stderr


def test_the_vendors_headers_are_left_out_of_the_wheel(tmp_path):
    kept = ["torch_npu/__init__.py", "torch_npu/include/torch_npu/a.h"]
    left_out = ["torch_npu/include/acl/a.h", "torch_npu/include/third_party/new/a.h"]
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        for name in kept + left_out:
            wheel.writestr(name, name)
        wheel.writestr("a.dist-info/RECORD", "".join(f"{name},,\n" for name in kept + left_out))
    (tmp_path / "out").mkdir()
    module = runpy.run_path(str(ROOT / "python/launcher/wheel_filter.py"))
    with zipfile.ZipFile(
        module["without_vendor_headers"](tmp_path / "a.whl", tmp_path / "out")
    ) as z:
        assert z.namelist() == [*kept, "a.dist-info/RECORD"]
        assert z.read("a.dist-info/RECORD").decode().split() == [f"{name},," for name in kept]


def test_an_old_python_is_told_so(sdk, python_with, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.version_info = (3, 6, 15)")
    ended = sdk.foothill("python", "-c", "1", PATH=python_with(), PYTHONPATH=tmp_path)
    assert ended.returncode == 2
    assert ended.stderr.startswith("foothill: error: foothill python needs Python 3.7 or later")
    first_file = (sdk.root / "libexec/launcher/__main__.py").read_text()
    ast.parse(first_file, feature_version=(3, 4))
    assert "__future__" not in first_file


def test_without_a_home_the_installer_gets_one(sdk, python_with, tmp_path):
    path, conda = python_with(), tmp_path / "bin/micromamba"
    conda.write_text('#!/bin/sh\ntouch "$HOME/.cache" && echo "installing in $4"; exit 1')
    conda.chmod(0o755)
    variables = {"PATH": path, "XDG_CACHE_HOME": "", "HOME": "/dev/null", "TMPDIR": tmp_path}
    ended = sdk.foothill("python", "-c", "1", **variables)
    assert f"installing in {tmp_path}/foothill-{os.geteuid()}/torch-npu-" in ended.stderr


def test_an_installer_that_outlives_its_command_keeps_the_lock(sdk, python_with, tmp_path):
    path, conda = python_with(), tmp_path / "bin/micromamba"
    os.mkfifo(tmp_path / "go")
    conda.write_text("#!/bin/sh\nexec >/dev/null 2>&1 <>go; kill -KILL $PPID; read line")
    conda.chmod(0o755)
    ended = sdk.foothill("python", "-c", "1", cwd=tmp_path, PATH=path, XDG_CACHE_HOME=tmp_path)
    assert ended.returncode == -signal.SIGKILL
    try:
        (lock,) = tmp_path.glob("foothill/*.lock")
        with lock.open() as file, pytest.raises(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    finally:
        (tmp_path / "go").write_text("\n")
