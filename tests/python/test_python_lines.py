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


def test_code_that_is_compiled_again_at_the_same_address(sdk, tmp_path):
    program = """if True:
        import ctypes, sys
        free, pointer = ctypes.CDLL(sys.argv[1]).aclrtFree, ctypes.c_void_p(64)
        for blank_lines in range(20):
            exec(compile("\\n" * blank_lines + "free(pointer)", "cell", "exec"))
    """
    library, report = sdk.root / "lib64/libascendcl.so", tmp_path / "report.json"
    sdk.run(sys.executable, "-c", program, library, FOOTHILL_CHECK=1, FOOTHILL_REPORT=report)
    found = json.loads(report.read_text())["reports"]
    assert [each["stacks"][0]["frames"][0]["line"] for each in found] == list(range(1, 21))
