"""The libraries and refusals that are there for torch_npu."""

import sys

import pytest

from refusals import OPERATOR_LIBRARY, missing_operators, unsupported_functions
from support.runner import OPERATORS
from support.sdk import output_of

CALL_EACH = """if True:
    import ctypes, sys
    library, runtime = ctypes.CDLL(sys.argv[1]), ctypes.CDLL(sys.argv[2])
    runtime.aclGetRecentErrMsg.restype = ctypes.c_char_p
    for name in sys.argv[3:]:
        print(library[name](), runtime.aclGetRecentErrMsg().decode())
"""


def answers(sdk, library, names):
    paths = (sdk.root / f"lib64/lib{name}.so" for name in (library, "ascendcl"))
    ended = sdk.run(sys.executable, "-c", CALL_EACH, *paths, *names)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout.splitlines()


def test_each_unsupported_function_gives_its_reason(sdk):
    for group in unsupported_functions():
        failing = f"{group['functions']} {group.get('warning', '')}".split()
        results = dict.fromkeys(failing, group.get("status", 200006))
        results |= dict.fromkeys(group.get("returning_null", "").split(), 0)
        assert answers(sdk, group["library"], results) == [
            f"{result} {name}: not supported: {group['reason']}" for name, result in results.items()
        ]


def test_each_missing_operator_is_refused_by_name_and_not_listed(sdk):
    names = [f"aclnn{name}" for name in missing_operators(OPERATORS)]
    refusals = answers(sdk, OPERATOR_LIBRARY, [f"{name}GetWorkspaceSize" for name in names])
    assert [line.split(": ")[:2] for line in refusals] == [
        [f"561000 {name}", "not supported"] for name in names
    ]
    assert set(names).isdisjoint(output_of(sdk.foothill("ops")).split())


@pytest.mark.parametrize(
    ("machine", "visible", "count"),
    [
        ("2", "1", 1),
        ("4", "0,2,3", 3),
        ("2", "0,5,1", 1),
        ("2", "1,0", 0),
        ("2", "", 0),
        ("2", "-1", 0),
        ("", "4,5", 2),
    ],
)
def test_visible_devices(sdk, machine, visible, count):
    program = """if True:
        import ctypes, sys
        runtime, count = ctypes.CDLL(sys.argv[1]), ctypes.c_uint32(99)
        runtime.aclrtGetDeviceCount(ctypes.byref(count))
        print(count.value, sum(runtime.aclrtSetDevice(device) == 0 for device in range(8)))
    """
    settings = {"FOOTHILL_DEVICES": machine, "ASCEND_RT_VISIBLE_DEVICES": visible}
    ended = sdk.run(sys.executable, "-c", program, sdk.root / "lib64/libascendcl.so", **settings)
    assert output_of(ended) == f"{count} {count}\n"
