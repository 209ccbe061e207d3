"""`foothill ops --missing` gives an all-clear only for what it has read."""

import os

import pytest

from support.runner import ROOT
from support.sdk import output_of

SOURCE = """#include <aclnnop/aclnn_cast.h>
#include <aclnnop/aclnn_no_such.h>
#include "aclnn_own.h"
// aclnnInComment 中文
/* aclrtInBlock(
 */ const char* text = "aclnnInString \\" aclnnStillInString";
const char* raw = R"x(aclnnInRaw " )x"; int million = 1'000'000;
void f(aclrtStream aclStream) { aclnnCast(); ACL_CHECK(aclOwnHelper());
  aclnnNoSuch(aclrtNoSuch(), ACL_NO_SUCH, ACL_FLOAT); }
"""


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("gbk", "\r")]
)
def test_missing_names(sdk, tmp_path, encoding, newline):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "a.cpp").write_text(SOURCE, encoding=encoding, newline=newline)
    (tmp_path / "aclnn_own.h").write_text(
        "#define ACL_CHECK(x) x\nint aclOwnHelper() { return 0; }"
    )
    (tmp_path / "notes.txt").write_text("aclnnInNotes()")
    result = sdk.foothill("ops", "--missing", ".", cwd=tmp_path)
    assert result.returncode == 1
    assert [line.split() for line in result.stdout.splitlines()] == [
        ["ACL_NO_SUCH", "./src/a.cpp:9"],
        ["aclnnNoSuch", "./src/a.cpp:9"],
        ["aclnnop/aclnn_no_such.h", "./src/a.cpp:2"],
        ["aclrtNoSuch", "./src/a.cpp:9"],
    ]


def test_nothing_is_missing_from_the_examples(sdk):
    assert "has every acl name" in output_of(sdk.foothill("ops", "--missing", ROOT / "examples"))


@pytest.fixture
def search(sdk, tmp_path):
    """Writes files beside one that is clean, and searches their folder."""

    def run(files, path="tree"):
        for name, contents in ({"clean.c": "int x;"} | files).items():
            file = tmp_path / "tree" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return sdk.foothill("ops", "--missing", path, cwd=tmp_path)

    return run


def names_in(result):
    assert result.returncode == 1, result.stdout + result.stderr
    return {line.split()[0] for line in result.stdout.splitlines()}


def test_every_suffix_that_run_takes_is_read(sdk, search, tmp_path):
    (tmp_path / "a.unknown").touch()
    refusal = sdk.foothill("run", "a.unknown", cwd=tmp_path).stderr
    taken = refusal.split("must end in ")[1].split(". ")[0].replace(" or", ",").split(", ")
    suffixes = [suffix for suffix in taken if suffix not in (".o", ".a", ".so")] + [".H", ".Cc"]
    assert ".asc" in suffixes
    files = {f"f{i}{suffix}": f"int x = aclrtNo{i}();" for i, suffix in enumerate(suffixes)}
    assert names_in(search(files)) == {f"aclrtNo{i}" for i in range(len(suffixes))}


USES = {
    "aclNoAddress": "void* p = (void*)&aclNoAddress;",
    "aclNoPassed": "void f() { g(1, aclNoPassed); }",
    "aclNoDesc": "struct S { const aclNoDesc* desc; };",
    "aclNoKind": "void f(int a, const aclNoKind);",
    "aclNoArgument": "std::vector<aclNoArgument> v;",
    "aclNoPrototype": 'extern "C" size_t aclNoPrototype(const aclTensor* t);',
    "aclNoOperand": "bool f() { return ok && aclNoOperand(n) > 1; }",
    "ACL_NO_FLAG": "int f(int flags) { return (flags & ACL_NO_FLAG); }",
    "ACL_NO_GUARDED": "#ifdef ACL_NO_GUARDED\n#endif\nint n = ACL_NO_GUARDED;",
    "ACL_NO_OTHERWISE": "#ifdef ACL_NO_OTHERWISE\n#else\nint n = ACL_NO_OTHERWISE;\n#endif",
    "aclrtNoMacro": "#ifndef aclrtNoMacro\nint n = aclrtNoMacro();\n#endif",
    "aclrtNoDenied": "#if !(A || defined(aclrtNoDenied))\nint n = aclrtNoDenied();\n#endif",
    "aclrtNoSpliced": "int n = aclrtNo\\\nSpliced();",
    "aclrtNoString": 'const char* table[] = {"aclrt" "NoString"};',
    "aclnnCastNoSum": 'auto p = dlsym(h, (std::string("aclnnCast") + "NoSum").c_str());',
    "aclrtNoPointer": 'auto aclrtNoPointer = (F)dlsym(h, "aclrtNoPointer");',
    "aclrtNoMember": "struct T { decltype(&aclrtNoMember) aclrtNoMember; };",
    "aclrtNoWrapped": "namespace w { int aclrtNoWrapped() { return ::aclrtNoWrapped(); } }",
    "aclnnNoArgument": "void f() { UNKNOWN_MACRO(aclnnNoArgument, x); }",
    "aclnnNoPasted": "#define CALL(op) aclnn##op(0)\nint n = CALL(NoPasted);",
    "aclnnNoNested": "#define J(a, b) a##b\n#define K(a, b) J(a, b)\n#define OP NoNested\n"
    "int n = K(aclnn, OP)();",
    "aclnnNoQuoted": '#define FIND(op) find("aclnn" #op)\nauto p = FIND(NoQuoted);',
    "aclnnCastNoTail": '#define EXEC(f, ...) go(#f "NoTail", __VA_ARGS__)\nEXEC(aclnnCast, a, b)',
    "aclrtNoListed": "#define ALL(X) X(Free) X(NoListed)\n#define USE(f) &aclrt##f,\nALL(USE)",
    "aclnnNoBranch": "#if A\n#define B(f) f\n#else\n#define B(f) aclnn##f\n#endif\nB(NoBranch)",
    "aclrtNoInMacro": "#define UNUSED() /* two\nlines */ \\\n  aclrtNoInMacro()",
    "HcclNoCall": "int n = HcclNoCall();",
    "rtNoCall": "int n = rtNoCall();",
    "AscendC::NoCall": "void f() { AscendC::NoCall(a); }",
    "AscendC::NoAliased": "namespace ac = ::AscendC;\nvoid f() { ac::NoAliased(a); }",
    "NoInEntry": "__global__ void entry(GM_ADDR a) { NoInEntry(a); }",
    "NoVector": "__aicore__ void Own() {}\n__aicore__ void f() { Own(); NoVector<half>(a); }",
    "rtNoPassed": "void f() { call(rtNoPassed); }",
    "halMemNoCall": "int n = halMemNoCall();",
    "NnopbaseNoCall": "int n = NnopbaseNoCall();",
    "RT_ERROR_NO_SUCH": "int n = RT_ERROR_NO_SUCH;",
    "aclnnNoTested": "TEST(aclnnNoTested, Runs) { RUN_OP(aclnnNoTested, x); }",
    "aclrtPtrAttributes::noField": "int f(aclrtPtrAttributes* a) { return a->noField; }",
    "AscendC::NoInMacro": "#define UNUSED(f) AscendC::NoInMacro(AscendC::f)",
    "runtime/stream.h": "#include <runtime/stream.h>",
    "lib/matrix/matmul.h": '#include "lib/matrix/matmul.h"',
    "lib/sort/no.h": '#include "kernel_operator.h"\n#include "lib/sort/no.h"',
    "hccl/no.h": '#include "hccl/no.h"',
    "acl/no/acl.h": "#  include <acl/no/acl.h>",
    "acl/no_computed.h": '#define HEADER "acl/no_computed.h"\n#include HEADER',
}


def test_every_way_of_naming_is_seen(search):
    files = {f"{i}.cpp": source for i, source in enumerate(USES.values())}
    assert names_in(search(files | {"own/no.h": ""})) == set(USES)


def test_macros_and_includes_are_followed_across_files(search):
    files = {
        "../outside/call.h": "#define CALL(op) aclnn##op(0)\nint n = aclrtNoOutside();",
        "a.cpp": '#include "../outside/call.h"\n\nint n = CALL(NoA);\n'
        '#define X(f) aclrt##f();\n#include "list.def"',
        "lists/list.def": "X(NoListed)",
    }
    result = search(files)
    assert names_in(result) == {"aclnnNoA", "aclrtNoOutside", "aclrtNoListed"}
    assert result.stdout.split()[:2] == ["aclnnNoA", "tree/a.cpp:3"]
    assert "aclnnNoA" in names_in(search({}, "tree/a.cpp"))


OWN_NAMES = """
#include "aclnn_my_op.h"
#if __has_include(<acl/optional.h>)
#include <acl/optional.h>
#endif
#if defined(ACL_OPTIONAL)
int optional = ACL_OPTIONAL;
#endif
#if !defined(ACL_LATER) || ACL_LATER < 2
#elif A
int later = ACL_LATER;
#endif
#define NAME(x) #x
#define RUN(op) aclnn##op##GetWorkspaceSize
enum Mode : int { ACL_MODE_A, ACL_MODE_B };
typedef int (*aclCallback)(void*);
struct aclHolder { aclTensor *aclFirst, *aclSecond; aclCallback aclHook; };
template <class aclElement> int aclHelper(const std::vector<aclElement>& aclItems) { return 0; }
OP_ADD(MyOp);
#include "lib/util.h"
#include "runtime/scheduler.h"
int halInit(), started = halInit();
TEST(aclnnSuite, aclnnCase) { aclrtPtrAttributes found; use(found.location); }
void f(aclTensor* aclnnInput, aclHolder& h) {
  std::vector<aclTensor*> aclList(3);
  const auto& [aclLeft, aclRight] = split(h);
  Wrapper aclSelf(h.aclFirst);
  for (auto&& aclItem : aclList) use(aclItem, aclSelf, aclHelper(aclList), ACL_MODE_B);
  log(NAME(aclnnInput), getenv("ACL_SETTING"), "aclnnCast failed", name.find("aclnn"));
  RUN(Cast)(), RUN(MyOp)(), dlsym(0, "aclrtMalloc"), AscendC::Add(a);
}
"""


def test_a_programs_own_names_are_not_reported(search):
    cuda = "__global__ void f(float* x) { atomicAdd(x, Library::kOne); }"
    assert "has every acl name" in output_of(search({"a.cpp": OWN_NAMES, "a.cu": cuda}))


@pytest.mark.parametrize(
    ("name", "contents", "words"),
    [
        ("a.cpp", "int n;".encode("utf-16"), "save it as UTF-8"),
        ("a.rs", "unsafe { aclrtNoSuch() }", "a.rs is not C or C++, but mentions aclrtNoSuch"),
        ("liba.so.1", b"\x7fELF\0aclrtNoSuch\0", "mentions aclrtNoSuch"),
        ("a.cpp", 'auto p = dlsym(h, (std::string("aclnn") + op).c_str());', "a.cpp:1: it makes"),
        ("a.cpp", 'int n = sprintf(name, "aclnnCast%s", op);', "makes a name"),
        ("a.cpp", "#define D(x) x x\n" + "D(" * 40 + "1" + ")" * 40, "a.cpp:2: its macros grow"),
    ],
)
def test_what_may_hide_a_name_prevents_an_all_clear(search, name, contents, words):
    result = search({name: contents})
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr


def test_links_are_followed_or_reported(search, tmp_path):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/linked").symlink_to("../elsewhere")
    (tmp_path / "tree/loop").symlink_to(".")
    (tmp_path / "tree/gone.c").symlink_to("nowhere")
    os.mkfifo(tmp_path / "tree/pipe.h")
    result = search({})
    assert (result.returncode, result.stdout) == (2, "")
    assert "links to nothing: tree/linked" in result.stderr
    for name in ("gone.c", "pipe.h"):
        assert f"cannot read tree/{name}:" in result.stderr
    assert names_in(search({"../elsewhere/a.c": "int n = aclrtNoSuch();"})) == {"aclrtNoSuch"}


def test_what_can_hide_no_name_does_not_prevent_an_all_clear(search, tmp_path):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/latest").symlink_to("nowhere")
    (tmp_path / "tree/.#clean.c").symlink_to("editor@host")
    result = search({"lib/libopapi.so.1": b"\x7fELF\0aclnnNoSuch\0"})
    assert "has every acl name" in output_of(result)
    assert "links to nothing: tree/.#clean.c and tree/latest" in result.stderr


def test_the_sdk_may_lie_in_the_tree(sdk, search, tmp_path):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/sdk").symlink_to(sdk.root)
    assert "in the 1 source file of" in output_of(search({}))


def test_what_is_left_out_is_named(search):
    includes = '#include "generated.h"\n#include <other/library.h>\n#include <stdio.h>'
    result = search({"a.c": includes, "docs/a.md": "aclnnNo", "b.md": ""})
    assert output_of(result) == "Foothill has every acl name in the 2 source files of tree.\n"
    assert "not found: generated.h and other/library.h.\n" in result.stderr
    assert "Only names were compared" in result.stderr
    assert ".md (2)" in result.stderr
    result = search({}, "tree/docs")
    assert (result.returncode, result.stdout) == (2, "")
    assert "holds no C" in result.stderr
