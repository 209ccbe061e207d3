"""Reports give the lines that Python's own traceback gives."""

import json
import shutil
import sys

import pytest

PROGRAM = """\
import ctypes, json, sys, traceback
runtime = ctypes.CDLL(sys.argv[1])
def 释放():
    return runtime.aclrtFree(ctypes.c_void_p(64)), traceback.extract_stack()
class Far:
    def __init__(self):
        for _ in range(2):
{gap}
            self.stack = next(
                释放()[1] for _ in
                [0])
print(json.dumps([[f.filename, f.lineno, f.name] for f in reversed(Far().stack)]))
"""


@pytest.mark.parametrize("python", [sys.executable, shutil.which("python3")], ids=["tests", "PATH"])
def test_every_frame(sdk, tmp_path, python):
    program, report = tmp_path / "训练é.py", tmp_path / "report.json"
    program.write_text(PROGRAM.format(gap="\n" * 5000), encoding="utf-8")
    library = sdk.root / "lib64/libascendcl.so"
    ended = sdk.run(python, program, library, FOOTHILL_CHECK=1, FOOTHILL_REPORT=report)
    (found,) = json.loads(report.read_text(encoding="utf-8"))["reports"]
    frames = [[f["file"], f["line"], f["function"]] for f in found["stacks"][0]["frames"]]
    assert frames == json.loads(ended.stdout)
