"""A program may have constants and functions of its own under the language's names."""

OWN_NAMES = """
#define CACHE_LINE_SIZE 7
#include <cassert>
#include <cstdio>
#include "tikicpulib.h"
#include "kernel_operator_intf.h"
#include "kernel_tpipe_impl.h"
#include "lib/matrix/matmul/tiling.h"
using namespace AscendC;

constexpr double PI{3}, HALF_FACTOR = 4;
namespace { const int TWO = 5; }
enum { BLOCK_CUBE = 6, CUBE_MAX_SIZE };
namespace everywhere { constexpr int DEFAULT_BLK_NUM = 9; }
using namespace everywhere;
namespace sizes::bytes { constexpr int ONE_BLOCK_SIZE = 10; }
int inner() { using namespace sizes::bytes; return ONE_BLOCK_SIZE; }

template <class T> T CeilAlign(T, T) { return 11; }
int clz(unsigned) { return 12; }
template <int> int CeilDiv(int) { return 13; }
namespace AscendC {
constexpr int DEFAULT_BLOCK_SIZE = 14;
int CeilDivision(int, int) { return CeilDiv<1>(1) + TWO; }
}

__global__ __aicore__ void say() {
  ASCENDC_ASSERT(no_such_variable, { KERNEL_LOG(KERNEL_ERROR, "%d", nor_this); });
  printf("%g %g %d %d %d ", PI, HALF_FACTOR, TWO, int{CUBE_MAX_SIZE}, CACHE_LINE_SIZE);
  printf("%d %d %d %d ", DEFAULT_BLK_NUM, inner(), CeilAlign(1, 2), clz(1U));
  printf("%d %d ", AscendC::DEFAULT_BLOCK_SIZE, CeilDivision(1, 2));
  printf("%d %d", AscendC::TWO, ONE_BLOCK_SIZE);
}
int main(int count, char**) {
  assert(count == 1, "%d words\\n", count);
  ICPU_RUN_KF(say, 1);
}
"""


def test_the_authors_names_win_and_the_hosts_assert_is_cs(sdk, tmp_path):
    (tmp_path / "own.cpp").write_text(OWN_NAMES)
    command = ("run", "-UASCENDC_CPU_DEBUG", "own.cpp")
    result = sdk.foothill(*command, cwd=tmp_path)
    assert (result.stderr, result.stdout) == ("", "3 4 5 7 7 9 10 11 12 14 18 2 32")

    failed = sdk.foothill(*command, "--", "more", cwd=tmp_path)
    assert failed.returncode != 0
    assert "2 words\n" in failed.stderr
    assert "Assertion `count == 1' failed" in failed.stderr
