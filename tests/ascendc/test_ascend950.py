"""The rules for the 950's vector functions, and what kernels for other chips are told."""

import re
from pathlib import Path

import pytest

from support.cases import expectations

FOLDER = Path(__file__).parent / "programs"
SOURCE = "ascend950/vector_function_rules.cpp"
CASES = expectations(FOLDER / SOURCE)

PROGRAM = """
#include "tikicpulib.h"
using namespace AscendC;
%s
__global__ __aicore__ void entry() { %s }
int main() { ICPU_RUN_KF(entry, 1); }
"""


@pytest.mark.parametrize("name", CASES)
def test_the_faulty_kernel_gets_one_report_and_its_twin_none(sdk, name):
    def run(kind):
        words = ("run", "--soc", "ascend950", SOURCE, "run_case.cpp", "--", name, kind)
        return sdk.foothill(*words, cwd=FOLDER)

    expected = CASES[name]
    twin = run("correct")
    assert (twin.returncode, twin.stderr) == (0, "")

    result = run("faulty")
    reports = re.findall(
        r"^foothill: (\w+): \S*?([\w.]+:\d+): .* \[([\w-]+)\]$", result.stderr, re.M
    )
    assert reports == [(expected.severity, expected.place, expected.check)], result.stderr
    assert re.search(expected.pattern, result.stderr, re.S), result.stderr
    assert result.returncode == (1 if expected.severity == "error" else 0)


def test_another_chip_refuses_a_vector_function(sdk, tmp_path):
    (tmp_path / "k.cpp").write_text(PROGRAM % ("", "__VEC_SCOPE__ { Reg::RegTensor<float> r; }"))
    result = sdk.foothill("run", "k.cpp", cwd=tmp_path)
    assert result.returncode != 0
    assert re.search(
        r"k.cpp:5.*only Ascend 950 has vector functions.*--soc ascend950", result.stderr
    )


def test_a_program_may_have_its_own_block_dim(sdk, tmp_path):
    own = "constexpr uint32_t blockDim = 8; uint32_t blockIdx;"
    (tmp_path / "k.cpp").write_text(PROGRAM % (own, 'printf("%u", blockDim + blockIdx);'))
    result = sdk.foothill("run", "--soc", "ascend950", "k.cpp", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, "8", "")
