"""`foothill ops --missing` looks a kernel's names up in scopes. The compiler is the reference."""

import re
import subprocess

import pytest

from support.sdk import output_of

PRELUDE = '#include "kernel_operator.h"\nusing namespace AscendC;\n'


def write(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(contents)


def missing_in(sdk, path, **variables):
    result = sdk.foothill("ops", "--missing", path, **variables)
    assert result.returncode == 1, result.stdout + result.stderr
    return {line.split()[0] for line in result.stdout.splitlines()}


def compiler_errors(sdk, source):
    folders = [f"-I{sdk.root}/include", f"-I{sdk.root}/include/ascendc"]
    # The search knows every chip's names, and the 950 has them all.
    chip = ["-D__CCE_AICORE__=310", "-D__NPU_ARCH__=3510"]
    command = ["g++", "-std=c++17", "-fsyntax-only", "-w", *chip, *folders, source]
    return subprocess.run(command, capture_output=True, text=True, check=False).stderr


@pytest.mark.parametrize(
    ("space", "headers"),
    [
        ("AscendC", ["lib/matmul_intf.h", "tikicpulib.h", "tiling/tiling_api.h"]),
        ("gert", ["register/op_def_registry.h", "register/op_impl_registry.h"]),
        ("l0op", ["aclnn_kernels/l0op.h"]),
    ],
)
def test_a_namespace_has_what_the_compiler_finds_in_it(sdk, tmp_path, space, headers):
    text = "".join(file.read_text() for file in (sdk.root / "include/ascendc").rglob("*.h"))
    macros = {
        name
        for file in (sdk.root / "include").rglob("*.h")
        for name in re.findall(r"#\s*define (\w+)", file.read_text())
    }
    words = sorted(set(re.findall(r"\b[A-Z]\w*", text)) - macros - {space, "NULL"})
    words = [word for word in words if not word.isupper() or "_" in word]
    source = tmp_path / "a.cpp"
    # A namespace can be named only in the second way.
    lines = [f"namespace n{i} {{ using {space}::{word}; }}" for i, word in enumerate(words)]
    lines += [f"namespace a{i} = {space}::{word};" for i, word in enumerate(words)]
    source.write_text(
        "".join(f"#include <{h}>\n" for h in headers) + "#line 1\n" + "\n".join(lines)
    )
    failed = {
        int(n) - 1 for n in re.findall(r"a\.cpp:(\d+):\d+: error", compiler_errors(sdk, source))
    }
    lacking = {word for i, word in enumerate(words) if {i, i + len(words)} <= failed}
    assert 5 < len(words) - len(lacking) < len(words) - 100
    assert missing_in(sdk, source) == {f"{space}::{word}" for word in lacking}


LACKING = {
    "ViewCopy": "__aicore__ void f1(LocalTensor<half> a) { ViewCopy(a, a); }",
    "GetSize": "__aicore__ void f2() { GetSize(); }",
    "NoLocal": "__aicore__ void f3() { const NoLocal x{}; }",
    "NoTwin": "__aicore__ void twin() { NoTwin NoTwin; }",
    "NoParameter": "__aicore__ void f4(const NoParameter& x) {}",
    "NoMember": "class K1 { __aicore__ void f() {}\n private: NoMember m; };",
    "NOQUEUE": "struct K2 { NOQUEUE<TPosition::VECIN> q; };",
    "NoBase": "struct K3 : public NoBase<int> {};",
    "NoAliased": "using Alias = NoAliased;",
    "NoConfig": "constexpr NoConfig kConfig = {};",
    "NoOnHost": "int host() { return NoOnHost::value; }",
    "NoMethod": "struct Other { void NoMethod(); };\n"
    "struct K4 { __aicore__ void f() { NoMethod(); } };",
    "NoFar": "namespace far { void NoFar(); }\n__aicore__ void f5() { NoFar(); }",
    "NoElsewhere": "__aicore__ void f6() { NoElsewhere(); }",
    "NoOperand": "__aicore__ int f7(int a) { return a * NoOperand(a); }",
    "NoOutOfLine": "struct K5 { void f(); };\n__aicore__ void K5::f() { NoOutOfLine(); }",
    "NoQualifier": "#define DEVICE __aicore__ inline\nDEVICE void f8() { NoQualifier(); }",
    "no_built_in": "__aicore__ void f9(__ubuf__ float* a) { no_built_in(a); }",
    "no_number_t": "__aicore__ void f10() { no_number_t x; }",
    "__no_memory__": "__aicore__ void f11() { __no_memory__ float* p; }",
    "NO_ASSERT": "__aicore__ void f12() { NO_ASSERT(1 > 0); }",
    "HardEvent::NO_EVENT": "__aicore__ void f13() { SetFlag<HardEvent::NO_EVENT>(0); }",
    "LocalTensor::NoGetter": "__aicore__ void f14(const LocalTensor<half>& a) { a.NoGetter(); }",
    "TPipe::NoSetter": "struct K6 { __aicore__ void f() { p->NoSetter(); } TPipe* p; };",
    "AscendC::NoOpened": "namespace AscendC { struct K7 { int NoOpened; }; }\n"
    "using AscendC::NoOpened;",
}


def test_what_a_kernel_lacks_is_named(sdk, tmp_path):
    source = PRELUDE + "\n".join(LACKING.values())
    write(tmp_path, {"a.cpp": source, "b.cpp": "void NoElsewhere() {}\n#define NoOperand(x) x"})
    errors = compiler_errors(sdk, tmp_path / "a.cpp")
    assert [name for name in LACKING if name.split(":")[-1] not in errors] == []
    assert missing_in(sdk, tmp_path) == set(LACKING)


OWN = {
    "base.h": """
template <class Element, int Depth = 2, class... Rest>
class Base {
 public:
  __aicore__ Base(int n) : Count{n}, left_(n) {}
  __aicore__ bool operator<(const Base& Other) const { return Count < Other.Count; }
 protected:
  enum class Step : int { First, Second = 2 };
  using Queue = TQue<TPosition::VECIN, Depth>;
  __aicore__ Element Inherited(Rest... Others) { return Element(sizeof...(Others)); }
  int Count, left_;
  union { int AsInt; float AsFloat; };
  int (*Hook)(int);
};
namespace own::inner { struct Token {}; __aicore__ inline void ByArgument(Token) {} }
namespace opened { inline constexpr int Width = 8, Height{4}; }
typedef struct { int Rows; } Plain, *PlainPointer;
enum Mode { Fast, Slow };
""",
    "rows.inc": "ROW(FromRow)",
    "unrelated.cpp": "#define Duplicate Renamed",
    "unused.h": "__aicore__ inline int Unused() { return opened::Width; }",
    "a.cpp": PRELUDE
    + """
#define ALIAS_OF(Name) AscendC::Name
#include <algorithm>
#include <cmath>
#include <cstring>
#include "base.h"
namespace AscendC {
#define ROW(Name) template <class T> __aicore__ void Name(T) {}
#include "rows.inc"
}
using Parent = Base<float>;
#ifdef OTHER
struct Kernel final : Base<half> {
#else
struct Kernel final : Parent {
#endif
  __aicore__ Kernel() : Base(1) {}
  template <bool IsLast> __aicore__ void Run(const LocalTensor<float>& x, PlainPointer Sizes);
  __aicore__ void helper() {}
  Queue queue;
  TBuf<> buffer;
};
template <bool IsLast>
__aicore__ void Kernel::Run(const LocalTensor<float>& x, PlainPointer Sizes) {
  using namespace opened;
  using std::min;
  enum { Low, High };
  [[maybe_unused]] __attribute__((aligned(32))) int One(1), Two(2), *Three, Four[2] = {Low, High};
  const auto& [Left, Right] = Four;
  const auto twice = [&](int Value) { return Value * Two + Left + Right; };
  for (uint32_t Row = 0; Row < x.GetSize() && IsLast; ++Row) helper();
  if constexpr (IsLast) Inherited();
  { Plain x{}; x.Rows = min(twice(Width), Height) + Hook(AsInt) + Count + int(Step::Second); }
  memcpy(Three, &One, static_cast<size_t>(sqrtf(4.0F) * Slow + UINT32_C(1)));
  ByArgument(own::inner::Token{});
  AscendC::FromRow(buffer.Get<half>());
  GET_TILING_DATA_WITH_STRUCT(Plain, Tiling, nullptr);
  Duplicate(x, float(Sizes->Rows), int32_t(sizeof(Tiling)));
}
int main() {}
""",
}


def test_a_kernel_that_compiles_is_clear(sdk, tmp_path):
    write(tmp_path, OWN)
    assert compiler_errors(sdk, tmp_path / "a.cpp") == ""
    result = sdk.foothill("ops", "--missing", tmp_path)
    assert "has every acl name" in output_of(result)
    assert "taken for macros" not in result.stderr


def test_the_provided_names_follow_the_headers(sdk, tmp_path):
    header = """
    #define CALL(Name) template <class T, int N = (1 > 0)> inline void Name##s(T hidden) {}
    namespace AscendC {
    #include "rows.inc"
    #undef CALL
    namespace Inner { template <class T> struct Register { int Field; }; }
    inline namespace V2 { template <class T> inline constexpr T Limit = T{1}; }
    }"""
    uses = "Shifts Inner::Register Limit Field Register Inner::Shifts CALL hidden"
    write(
        tmp_path,
        {
            "package/op_api/include/more.h": header,
            "package/op_api/include/rows.inc": "CALL(Shift)",
            "package/op_api/lib/libcust_opapi.so": "",
            "package/foothill.manifest": "",
            "a.cpp": "".join(f"using AscendC::{use};" for use in uses.split()),
        },
    )
    found = missing_in(sdk, tmp_path / "a.cpp", ASCEND_CUSTOM_OPP_PATH=tmp_path / "package")
    assert found == {f"AscendC::{use}" for use in uses.split()[3:]}


def test_what_a_build_may_supply_is_not_called_missing(sdk, tmp_path):
    kernel = PRELUDE + "__aicore__ void f(const OwnTiling& t) { DTYPE_X(TILE + 1); }"
    write(tmp_path, {"op_kernel/k.cpp": kernel, "op_host/a.h": "BEGIN_TILING_DATA_DEF(OwnTiling)"})
    for path in (".", "op_kernel/", "op_kernel/k.cpp"):
        result = sdk.foothill("ops", "--missing", path, cwd=tmp_path)
        assert result.returncode == 0
        assert "macros that the build defines: TILE." in result.stderr

    write(tmp_path, {"k.cpp": '#include "generated.h"\n' + kernel})
    result = sdk.foothill("ops", "--missing", tmp_path / "k.cpp")
    assert (result.returncode, result.stdout) == (2, "")
    assert "OwnTiling, which Foothill lacks, and which may be from generated.h" in result.stderr


def test_without_a_compiler_the_c_library_is_not_called_missing(sdk, tmp_path):
    write(tmp_path, {"k.cpp": PRELUDE + "__aicore__ void f() { NoCall(sqrtf(1)); }"})
    assert missing_in(sdk, tmp_path, CXX="absent") == {"NoCall"}
    assert "no compiler" in sdk.foothill("ops", "--missing", tmp_path, CXX="absent").stderr


def test_a_failed_build_names_what_the_kernel_lacks(sdk, tmp_path):
    write(tmp_path, {"k.cpp": PRELUDE + LACKING["ViewCopy"] + LACKING["no_built_in"]})
    result = sdk.foothill("run", "k.cpp", cwd=tmp_path)
    assert result.returncode == 1
    for name in ("ViewCopy", "no_built_in"):
        assert f"k.cpp:3: Foothill does not have {name}\n" in result.stderr
