"""A project's kernel is built for each kind of core, and for each tiling key if it must be."""

import pytest

from support.sdk import output_of

# The entry has the name of a function of the C library. The output's length is the tiling key.
HOST = """\
#include "register/op_def_registry.h"
namespace ops {
struct Free : OpDef {
  explicit Free(const char* name) : OpDef(name) {
    Output("y").DataType({ge::DT_INT32});
    AICore().SetTiling([](gert::TilingContext* context) {
      context->SetTilingKey(context->GetOutputShape(0)->GetStorageShape().GetDim(0));
      return context->SetBlockDim(1);
    });
    AICore().AddConfig("ascend910b");
  }
};
OP_ADD(Free);
}
"""

CLIENT = """\
#include <cstdio>
#include "acl/acl.h"
#include "aclnn_free.h"
int main() {
  aclInit(nullptr), aclrtSetDevice(0);
  void* memory;
  aclrtMalloc(&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  for (int64_t key = 1; key <= 4; ++key) {
    aclTensor* y = aclCreateTensor(&key, 1, ACL_INT32, nullptr, 0, ACL_FORMAT_ND, &key, 1, memory);
    uint64_t bytes;
    aclOpExecutor* executor;
    std::printf("[");
    if (aclnnFreeGetWorkspaceSize(y, &bytes, &executor) != 0) {
      std::printf("%s", aclGetRecentErrMsg());
    } else if (aclnnFree(nullptr, bytes, executor, nullptr) || aclrtSynchronizeStream(nullptr)) {
      return 1;
    }
    std::printf("]");
  }
}
"""

KERNEL = """\
#include "kernel_operator.h"
constexpr int kThird = 0x3;
template <int n> __noinline__ __aicore__ void say() {
#ifdef __DAV_C220_CUBE__
  AscendC::printf("c%d", n);
#else
  AscendC::printf("v%d", n);
#endif
}
extern "C" __global__ __aicore__ void free(GM_ADDR y, GM_ADDR, GM_ADDR) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
  KERNEL_TASK_TYPE(2, KERNEL_TYPE_AIC_ONLY);
  for (int i = 0; i < 4; ++i) ((__gm__ int32_t*)y)[i] = 0;
BODY
}
"""


def build(sdk, folder, body):
    files = {
        "op_host/free.cpp": HOST,
        "op_kernel/free.cpp": KERNEL.replace("BODY", body),
        "client.cpp": CLIENT,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return sdk.foothill("build-op", ".", "--vendor", "keys", cwd=folder)


@pytest.mark.parametrize(
    "body",
    [
        "if constexpr (TILING_KEY_IS(1) || TILING_KEY_IS(2)) say<TILING_KEY_VAR>();\n"
        "else if constexpr (TILING_KEY_IS(kThird)) say<30>();",
        "TILING_KEY_IS(1); TILING_KEY_IS(2U); TILING_KEY_IS(3);\n"
        "#if TILING_KEY_VAR == 1\nsay<1>();\n#elif TILING_KEY_VAR == 2\nsay<2>();\n"
        "#else\nsay<30>();\n#endif",
    ],
    ids=["if constexpr", "preprocessor"],
)
def test_the_tiling_key_is_a_constant(sdk, tmp_path, body):
    output_of(build(sdk, tmp_path, body))
    package = str(next(tmp_path.glob("**/vendors/keys")))
    printed = sdk.foothill("run", "client.cpp", cwd=tmp_path, ASCEND_CUSTOM_OPP_PATH=package).stdout
    assert printed.startswith("[v1c1][c2][v30c30][")
    assert "the tiling key is 4" in printed


def test_a_key_that_cannot_be_read_is_refused(sdk, tmp_path):
    result = build(sdk, tmp_path, "if constexpr (TILING_KEY_IS(kThird + 1)) say<4>();")
    assert result.returncode != 0
    assert "free.cpp:14: this kernel is built for each tiling key" in result.stderr


def test_a_launch_in_the_kernels_file_need_not_compile(sdk, tmp_path):
    body = "}\nvoid launch(void* stream) {\n  free<<<1, nullptr, stream>>>(renamed,\n nullptr);"
    output_of(build(sdk, tmp_path, body))


def test_a_direct_build_warns_of_a_key_that_is_not_defined(sdk, tmp_path):
    body = "#if TILING_KEY_VAR == 1\nsay<1>();\n#endif\n}\nint main() {"
    (tmp_path / "direct.cpp").write_text(KERNEL.replace("BODY", body).replace("free", "entry"))
    result = sdk.foothill("run", "direct.cpp", cwd=tmp_path)
    assert result.returncode == 0
    assert "direct.cpp compares TILING_KEY_VAR, which is not defined" in result.stderr
    output_of(sdk.foothill("run", "-DTILING_KEY_VAR=1", "direct.cpp", cwd=tmp_path))
